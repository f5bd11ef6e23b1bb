package dev.weft.optim;

import dev.weft.Graph;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.util.List;

/** The factor on the loss that lifts small gradients into the range of f16. It adapts within the training step. */
final class LossScale {
    /** Bounds that keep a long run of bad or of good steps from ending at a scale of zero or infinity. */
    private static final double SMALLEST = 0x1p-24;

    private static final double LARGEST = 0x1p100;

    private final long growthInterval;
    private final State<Tensor> scale;
    private final State<Tensor> goodSteps = State.of("optimizer.good_steps", NdArray.scalar(0L));

    record Policy(double initial, long growthInterval) {
        Policy {
            if (!(initial >= SMALLEST && initial <= LARGEST) || growthInterval < 1) {
                throw new InvalidInputException("lossScaling: needs a scale from 2^-24 to 2^100 and an interval of"
                        + " 1 or more, not " + initial + " and " + growthInterval);
            }
        }
    }

    LossScale(Policy policy) {
        this.growthInterval = policy.growthInterval();
        this.scale = State.of("optimizer.loss_scale", NdArray.scalar((float) policy.initial()));
    }

    List<State<Tensor>> states() {
        return List.of(scale, goodSteps);
    }

    Tensor scale(Tensor loss) {
        Tensor wide = loss.dtype().isHalf() ? loss.cast(DType.F32) : loss;
        return wide.mul(loss.graph().read(scale).cast(wide.dtype()));
    }

    Tensor unscale(Tensor gradient) {
        return gradient.mul(gradient.graph().read(scale).cast(gradient.dtype()).recip());
    }

    /** Adapts the scale to the gradients' norm, and returns when a run may use them. */
    Condition admit(Tensor norm) {
        Tensor finite = GradientGuard.isFinite(norm);
        Graph g = finite.graph();
        Tensor old = g.read(scale);
        Tensor streak = finite.choose(g.read(goodSteps).add(1), 0);
        Tensor grows = streak.ge(growthInterval);
        g.assign(
                scale,
                finite.choose(grows.choose(old.mul(2), old), old.mul(0.5)).clamp(SMALLEST, LARGEST));
        g.assign(goodSteps, grows.choose(0, streak));
        return new Condition(finite);
    }
}
