package dev.weft.optim;

import dev.weft.Faults;
import dev.weft.Graph;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Keeps gradients that are not finite from the parameters. It judges by their squared norms, which clipping shares. */
final class GradientGuard {
    private final NonFinite policy;
    private final State<Tensor> skipped = State.of("optimizer.skipped_steps", NdArray.scalar(0L));

    GradientGuard(NonFinite policy) {
        this.policy = policy;
    }

    List<State<Tensor>> states() {
        return policy == NonFinite.SKIP ? List.of(skipped) : List.of();
    }

    long skippedSteps() {
        return skipped.snapshot().getLong(0);
    }

    /** Records the policy, and returns when a run may use its gradients. */
    Condition admit(Map<String, Tensor> squaredNorms, Tensor norm) {
        Graph g = norm.graph();
        return switch (policy) {
            case APPLY -> Condition.ALWAYS;
            case FAIL -> {
                failUnlessFinite(g, squaredNorms);
                yield Condition.ALWAYS;
            }
            case SKIP -> {
                Tensor finite = isFinite(norm);
                new Condition(finite.not()).assign(skipped, g.read(skipped).add(1));
                yield new Condition(finite);
            }
        };
    }

    static Tensor isFinite(Tensor norm) {
        return norm.lt(Double.POSITIVE_INFINITY);
    }

    /** A run makes its checks before it commits any state, so the updates need no condition of their own. */
    private static void failUnlessFinite(Graph g, Map<String, Tensor> squaredNorms) {
        List<String> faults = new ArrayList<>();
        Tensor fault = g.constant(NdArray.scalar(0L));
        for (Map.Entry<String, Tensor> entry : squaredNorms.entrySet()) {
            faults.add("the gradient of '" + entry.getKey() + "' is NaN, infinite or too large to square, so this step"
                    + " changed nothing. Device.checkFinite() finds the first such value. To leave such steps out, use"
                    + " onNonFinite(NonFinite.SKIP), or lossScaling() for f16.");
            fault = isFinite(entry.getValue()).choose(fault, faults.size());
        }
        Faults.raise(fault, "optimiser", faults);
    }
}
