package dev.weft.onnx.internal.ops;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Loop;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Creation;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import java.util.List;

/**
 * Finds the probabilities {@code p} that best fit those of pairs, by minimising {@code p'Qp}: the second method of Wu, Lin and
 * Weng. LIBSVM stops its sweeps well short of the minimum, so only the same steps and the same rule give its results.
 */
final class PairwiseCoupling {
    private static final int MOST_SWEEPS = 100;

    /** For all classes together. */
    private static final double TOLERANCE = 0.005;

    private static final List<Integer> CLASSES = List.of(1);

    private final GraphBuilder b;
    private final NodeMath math;
    private final Size classes;
    private final Node identity;

    /** [rows, classes, classes], and symmetric. */
    private final Node q;

    /** Takes [rows, class, other]: the probability of the class, were it one of the two. */
    PairwiseCoupling(Call call, Node shares) {
        this.b = call.builder();
        this.math = call.math();
        this.classes = shares.dim(1);
        this.identity = Creation.eye(b, shares.dtype(), classes, classes);
        Node diagonal = sum(math.mul(shares, shares));
        this.q = math.sub(math.mul(identity, diagonal), math.mul(shares, b.swapAxes(shares, 1, 2)));
    }

    Node solve() {
        Node even = b.broadcast(math.number(q, 1.0 / classes.constant()), List.of(q.dim(0), classes));
        return new Loop(b, List.of(even))
                .atMost(Size.of(MOST_SWEEPS))
                .whileTrue(b.constant(NdArray.scalar(true)))
                .record(round -> sweep(round.carried().get(0)))
                .carried()
                .get(0);
    }

    /** A row that has settled stays as it is, so its result does not depend on the others. */
    private Loop.Next sweep(Node p) {
        Node qp = Reductions.sum(b, math.mul(q, Reshaping.unsqueeze(b, p, 1)), List.of(2));
        Node errors = math.apply(Fn.ABS, math.sub(qp, sum(math.mul(p, qp))));
        Node error = Reductions.keepDims(b, Reductions.max(b, errors, CLASSES), CLASSES);
        double bound = TOLERANCE / classes.constant();
        Node swept = new Loop(b, List.of(p, qp))
                .atMost(classes)
                .slicing(List.of(b.swapAxes(q, 0, 1), identity))
                .record(this::step)
                .carried()
                .get(0);
        // A row with a NaN keeps no loop going.
        Node moving = math.apply(Fn.LE, math.number(error, bound), error);
        return new Loop.Next(
                Reductions.any(b, moving, List.of(0, 1)),
                List.of(math.where(math.below(error, bound), p, swept)),
                List.of());
    }

    /** Moves one class's probability, and scales all to a sum of 1 again. */
    private Loop.Next step(Loop.Round round) {
        Node p = round.carried().get(0);
        Node qp = round.carried().get(1);
        Node line = round.slices().get(0);
        Node chosen = round.slices().get(1);
        Node change = math.div(sum(math.mul(math.sub(p, chosen), qp)), sum(math.mul(line, chosen)));
        Node total = math.add(change, 1);
        return new Loop.Next(
                null,
                List.of(
                        math.div(math.add(p, math.mul(change, chosen)), total),
                        math.div(math.add(qp, math.mul(change, line)), total)),
                List.of());
    }

    /** Adds along the second axis, and keeps it. */
    private Node sum(Node x) {
        return Reductions.keepDims(b, Reductions.sum(b, x, CLASSES), CLASSES);
    }
}
