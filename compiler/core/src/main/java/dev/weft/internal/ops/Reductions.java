package dev.weft.internal.ops;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;

/** Reductions, which remove the given axes. Axes are resolved and distinct, in any order. */
public final class Reductions {
    private Reductions() {}

    public static Node sum(GraphBuilder b, Node x, List<Integer> axes) {
        return fold(b, "sum", Combiner.SUM, x, axes);
    }

    public static Node prod(GraphBuilder b, Node x, List<Integer> axes) {
        return fold(b, "prod", Combiner.PRODUCT, x, axes);
    }

    public static Node max(GraphBuilder b, Node x, List<Integer> axes) {
        return extreme(b, "max", Combiner.MAX, x, axes);
    }

    public static Node min(GraphBuilder b, Node x, List<Integer> axes) {
        return extreme(b, "min", Combiner.MIN, x, axes);
    }

    public static Node any(GraphBuilder b, Node x, List<Integer> axes) {
        return b.reduce(Combiner.MAX, b.cast(x, DType.BOOL), axes);
    }

    public static Node all(GraphBuilder b, Node x, List<Integer> axes) {
        return b.reduce(Combiner.MIN, b.cast(x, DType.BOOL), axes);
    }

    public static Node mean(GraphBuilder b, Node x, List<Integer> axes) {
        Types.require("mean", x, x.dtype().realType().isFloat(), "floats or complex numbers");
        return b.cast(divide(b, sum(b, Types.widen(b, x), axes), count(x, axes)), x.dtype());
    }

    /** Divides the squared deviations by the count less the correction. It takes two passes, so nothing cancels. */
    public static Node variance(GraphBuilder b, Node x, List<Integer> axes, long correction) {
        return Types.widened(b, "var", x, wide -> {
            Node deviation = b.map(Fn.SUB, wide, b.unreduce(mean(b, wide, axes), axes, x.shape()));
            Node total = sum(b, b.map(Fn.MUL, deviation, deviation), axes);
            return divide(b, total, count(x, axes).minus(correction).max(Size.ZERO));
        });
    }

    public static Node std(GraphBuilder b, Node x, List<Integer> axes, long correction) {
        return Types.widened(b, "std", x, wide -> rootOfSquares(b, variance(b, wide, axes, correction)));
    }

    /**
     * Returns the root of a sum of squares, as in a norm. At zero its gradient is 0, as in PyTorch, where that of a
     * plain root would be infinity times the squares' 0.
     */
    public static Node rootOfSquares(GraphBuilder b, Node total) {
        return rootOfPowers(b, total, 2);
    }

    /** As {@link #rootOfSquares}, for a sum of any positive power. */
    public static Node rootOfPowers(GraphBuilder b, Node total, double power) {
        return flatAtZero(b, total, 1 / power);
    }

    /** Raises what is not negative to a power, with a gradient of 0 at zero. */
    private static Node flatAtZero(GraphBuilder b, Node x, double exponent) {
        Node vanishes = Elementwise.withNumber(b, Fn.EQ, x, 0);
        Node positive = b.map(Fn.WHERE, vanishes, b.filledLike(x, 1), x);
        Node power = exponent == 0.5 ? b.map(Fn.SQRT, positive) : Elementwise.withNumber(b, Fn.POW, positive, exponent);
        return b.map(Fn.WHERE, vanishes, b.filledLike(x, Math.pow(0, exponent)), power);
    }

    /** NumPy's vector norm of any order. Where it has a corner its gradient is 0, as in PyTorch. */
    public static Node norm(GraphBuilder b, Node x, List<Integer> axes, double order) {
        Types.require("norm", x, x.dtype().realType().isFloat(), "floats or complex numbers");
        if (Double.isNaN(order)) {
            throw new InvalidInputException("norm: the order is NaN");
        }
        Node magnitude = b.map(Fn.ABS, Types.widen(b, x));
        return b.cast(normOfMagnitudes(b, magnitude, axes, order), x.dtype().realType());
    }

    private static Node normOfMagnitudes(GraphBuilder b, Node x, List<Integer> axes, double order) {
        if (Double.isInfinite(order)) {
            return extreme(b, "norm", order > 0 ? Combiner.MAX : Combiner.MIN, x, axes);
        }
        if (order == 0 || order == 1) {
            return sum(b, order == 1 ? x : b.cast(b.cast(x, DType.BOOL), x.dtype()), axes);
        }
        if (order == 2) {
            return rootOfSquares(b, sum(b, b.map(Fn.MUL, x, x), axes));
        }
        return flatAtZero(b, sum(b, flatAtZero(b, x, order), axes), 1 / order);
    }

    public static Node logsumexp(GraphBuilder b, Node x, List<Integer> axes) {
        return Types.widened(b, "logsumexp", x, wide -> {
            Node peak = Elementwise.stopGradient(b, b.reduce(Combiner.MAX, wide, axes));
            // Subtracting an infinite peak from itself would give NaN.
            Node shift = b.map(Fn.WHERE, Elementwise.isInf(b, peak), b.filledLike(peak, 0), peak);
            Node weights = b.map(Fn.EXP, b.map(Fn.SUB, wide, b.unreduce(shift, axes, x.shape())));
            return b.map(Fn.ADD, b.map(Fn.LOG, sum(b, weights, axes)), shift);
        });
    }

    public static Node argmax(GraphBuilder b, Node x, int axis) {
        return firstPosition(b, x, extreme(b, "argmax", Combiner.MAX, x, List.of(axis)), axis);
    }

    public static Node argmin(GraphBuilder b, Node x, int axis) {
        return firstPosition(b, x, extreme(b, "argmin", Combiner.MIN, x, List.of(axis)), axis);
    }

    /** Puts the reduced axes back with size 1. */
    public static Node keepDims(GraphBuilder b, Node reduced, List<Integer> axes) {
        List<Size> shape = new ArrayList<>(reduced.shape());
        axes.stream().sorted().forEach(axis -> shape.add(axis, Size.ONE));
        return b.reshape(reduced, shape);
    }

    /** Divides floats or complex numbers by a count. */
    private static Node divide(GraphBuilder b, Node x, Size count) {
        return Elementwise.binary(
                b, "mean", Fn.DIV, x, Creation.size(b, count, x.dtype().realType()));
    }

    private static Size count(Node x, List<Integer> axes) {
        return Size.product(axes.stream().map(x::dim).toList());
    }

    /** A NaN makes the extreme NaN, which equals nothing, so then only the NaNs match. */
    private static Node firstPosition(GraphBuilder b, Node x, Node extreme, int axis) {
        Node matches = b.map(Fn.EQ, x, b.unreduce(extreme, List.of(axis), x.shape()));
        if (x.dtype().isFloat()) {
            matches = b.map(Fn.OR, matches, Elementwise.isNaN(b, x));
        }
        Node beyond = b.broadcast(b.size(x.dim(axis)), x.shape());
        return b.reduce(Combiner.MIN, b.map(Fn.WHERE, matches, b.iota(x.shape(), axis), beyond), List.of(axis));
    }

    private static Node extreme(GraphBuilder b, String operation, Combiner combiner, Node x, List<Integer> axes) {
        for (int axis : axes) {
            b.guards()
                    .requireAtMost(
                            Size.ONE,
                            x.dim(axis),
                            () -> operation + ": axis " + axis + " of " + x.shape()
                                    + " is empty, so it has no extreme");
        }
        return fold(b, operation, combiner, x, axes);
    }

    private static Node fold(GraphBuilder b, String operation, Combiner combiner, Node x, List<Integer> axes) {
        Types.require(operation, x, combiner.accepts(x.dtype()), "integers or floats");
        return b.reduce(combiner, x, axes);
    }
}
