package dev.weft.internal.ops;

import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import java.util.List;

/** The nonlinearities of neural networks. */
public final class Activations {
    private static final double FAST_GELU_CUBIC = 0.044715;

    private Activations() {}

    /** Written as a choice rather than a maximum, so that the gradient at 0 is 0. NaN fails the test and stays. */
    public static Node relu(GraphBuilder b, Node x) {
        Types.requireReal("relu", x);
        Node zero = b.filledLike(x, 0);
        return b.map(Fn.WHERE, b.map(Fn.LE, x, zero), zero, x);
    }

    public static Node gelu(GraphBuilder b, Node x) {
        return Types.widened(
                b,
                "gelu",
                x,
                wide -> gated(b, wide, b.map(Fn.ERF, Elementwise.withNumber(b, Fn.MUL, wide, Math.sqrt(0.5)))));
    }

    public static Node fastGelu(GraphBuilder b, Node x) {
        return Types.widened(b, "fastGelu", x, wide -> {
            Node cubic = Elementwise.withNumber(b, Fn.MUL, Elementwise.powi(b, wide, 3), FAST_GELU_CUBIC);
            Node argument = Elementwise.withNumber(b, Fn.MUL, b.map(Fn.ADD, wide, cubic), Math.sqrt(2 / Math.PI));
            return gated(b, wide, b.map(Fn.TANH, argument));
        });
    }

    public static Node silu(GraphBuilder b, Node x) {
        return Types.widened(b, "silu", x, wide -> b.map(Fn.MUL, wide, b.map(Fn.SIGMOID, wide)));
    }

    public static Node softmax(GraphBuilder b, Node x, List<Integer> axes) {
        return Types.widened(b, "softmax", x, wide -> shares(b, b.map(Fn.EXP, belowPeak(b, wide, axes)), axes));
    }

    /** Divides weights by their total. The largest is 1, so a reciprocal is safe, and spares a division for each. */
    public static Node shares(GraphBuilder b, Node weights, List<Integer> axes) {
        Node total = b.reduce(Combiner.SUM, weights, axes);
        Node reciprocal = b.map(Fn.DIV, b.filledLike(total, 1), total);
        return b.map(Fn.MUL, weights, b.unreduce(reciprocal, axes, weights.shape()));
    }

    public static Node logSoftmax(GraphBuilder b, Node x, List<Integer> axes) {
        return Types.widened(b, "logSoftmax", x, wide -> {
            Node shifted = belowPeak(b, wide, axes);
            Node logTotal = b.map(Fn.LOG, b.reduce(Combiner.SUM, b.map(Fn.EXP, shifted), axes));
            return b.map(Fn.SUB, shifted, b.unreduce(logTotal, axes, x.shape()));
        });
    }

    /** Subtracts the maximum, which cancels in the result and so needs no gradient. */
    static Node belowPeak(GraphBuilder b, Node x, List<Integer> axes) {
        Node peak = Elementwise.stopGradient(b, b.reduce(Combiner.MAX, x, axes));
        return b.map(Fn.SUB, x, b.unreduce(peak, axes, x.shape()));
    }

    /** Returns {@code x / 2 * (1 + gate)}. */
    private static Node gated(GraphBuilder b, Node x, Node gate) {
        return b.map(Fn.MUL, Elementwise.withNumber(b, Fn.MUL, x, 0.5), Elementwise.withNumber(b, Fn.ADD, gate, 1));
    }
}
