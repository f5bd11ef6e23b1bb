package dev.weft.internal.ops;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;

/** The loss of each element or sample. Results are in the wide type, for the caller to reduce and then round once. */
public final class LossTerms {
    private LossTerms() {}

    public static Node squaredError(GraphBuilder b, Node prediction, Node target) {
        Node error = error(b, "mse", prediction, target);
        return b.map(Fn.MUL, error, error);
    }

    public static Node absoluteError(GraphBuilder b, Node prediction, Node target) {
        return b.map(Fn.ABS, error(b, "mae", prediction, target));
    }

    public static Node huber(GraphBuilder b, Node prediction, Node target, double delta) {
        if (!(delta > 0)) {
            throw new InvalidInputException("huber: delta must be positive, not " + delta);
        }
        Node error = error(b, "huber", prediction, target);
        Node distance = b.map(Fn.ABS, error);
        Node quadratic = b.map(Fn.MUL, Elementwise.withNumber(b, Fn.MUL, error, 0.5), error);
        Node linear = Elementwise.withNumber(b, Fn.MUL, Elementwise.withNumber(b, Fn.SUB, distance, delta / 2), delta);
        return b.map(Fn.WHERE, Elementwise.withNumber(b, Fn.LT, distance, delta), quadratic, linear);
    }

    /**
     * Returns {@code max(x, 0) - x * target + log1p(exp(-abs(x)))}. One comparison decides both the maximum and the
     * absolute value, so that their kinks at 0 cancel in the gradient.
     */
    public static Node binaryCrossEntropy(GraphBuilder b, Node logits, Node target) {
        Node wanted = wideTarget(b, "binaryCrossEntropyWithLogits", logits, target);
        Node x = Types.widen(b, logits);
        Node negative = Elementwise.withNumber(b, Fn.LT, x, 0);
        Node positivePart = b.map(Fn.WHERE, negative, b.filledLike(x, 0), x);
        Node tail = b.map(Fn.LOG1P, b.map(Fn.EXP, b.map(Fn.WHERE, negative, x, b.map(Fn.NEG, x))));
        return b.map(Fn.ADD, b.map(Fn.SUB, positivePart, b.map(Fn.MUL, x, wanted)), tail);
    }

    /** As {@link #binaryCrossEntropy}, with a factor on the part that the positive class contributes. */
    public static Node weightedBinaryCrossEntropy(GraphBuilder b, Node logits, Node target, Node positiveWeights) {
        String operation = "binaryCrossEntropyWithLogits";
        Node plain = binaryCrossEntropy(b, logits, target);
        Types.require(operation, positiveWeights, positiveWeights.dtype().isFloat(), "floats as weights");
        Node weights = Broadcasting.to(b, operation, b.cast(positiveWeights, plain.dtype()), plain.shape());
        Node positivePart = b.map(
                Fn.MUL,
                wideTarget(b, operation, logits, target),
                binaryCrossEntropy(b, logits, b.filledLike(logits, 1)));
        return b.map(Fn.ADD, plain, b.map(Fn.MUL, Elementwise.withNumber(b, Fn.SUB, weights, 1), positivePart));
    }

    private static Node error(GraphBuilder b, String operation, Node prediction, Node target) {
        return b.map(Fn.SUB, Types.widen(b, prediction), wideTarget(b, operation, prediction, target));
    }

    /** Targets do not broadcast: [n, 1] against [n] would quietly compare every pair. */
    static Node wideTarget(GraphBuilder b, String operation, Node prediction, Node target) {
        Types.requireFloat(operation, prediction);
        Types.requireSame(operation, prediction, target);
        return Types.widen(
                b,
                Broadcasting.exactly(
                        b,
                        target,
                        prediction.shape(),
                        () -> operation + ": shapes differ: " + prediction.shape() + " and " + target.shape()
                                + ". Reshape the target."));
    }
}
