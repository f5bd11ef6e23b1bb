package dev.weft.internal.ops;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/** Views that keep or repeat every element, and joins of several tensors. Axes are resolved. */
public final class Reshaping {
    private Reshaping() {}

    /** Reshapes, inferring at most one size that is given as -1. */
    public static Node reshape(GraphBuilder b, Node x, List<Size> shape) {
        Supplier<String> context =
                () -> "reshape: cannot arrange the " + x.type().count() + " elements of " + x.shape() + " as " + shape
                        + ". The counts must be equal, and one size may be -1.";
        int inferred = shape.indexOf(Size.of(-1));
        List<Size> given = Axes.without(shape, List.of(inferred));
        Size givenCount = Size.product(given);
        if (given.stream().anyMatch(size -> size.isConstant() && size.constant() < 0)
                || (inferred >= 0 && givenCount.is(0))) {
            throw new InvalidInputException(context.get());
        }
        List<Size> target = inferred < 0
                ? shape
                : Axes.with(shape, inferred, x.type().count().floorDiv(givenCount));
        b.guards().requireEqual(x.type().count(), Size.product(target), context);
        return b.reshape(x, target);
    }

    /** Merges the axes from the first to the last, both included. */
    public static Node flatten(GraphBuilder b, Node x, int first, int last) {
        if (first > last) {
            throw new InvalidInputException(
                    "flatten: axis " + first + " of " + x.shape() + " comes after axis " + last);
        }
        List<Size> shape = new ArrayList<>(x.shape().subList(0, first));
        shape.add(Size.product(x.shape().subList(first, last + 1)));
        shape.addAll(x.shape().subList(last + 1, x.rank()));
        return b.reshape(x, shape);
    }

    public static Node squeeze(GraphBuilder b, Node x, List<Integer> axes) {
        for (int axis : axes) {
            b.guards()
                    .requireEqual(
                            x.dim(axis),
                            Size.ONE,
                            () -> "squeeze: axis " + axis + " of " + x.shape()
                                    + " does not have size 1. Use select to pick from it.");
        }
        return b.reshape(x, Axes.without(x.shape(), axes));
    }

    /** Inserts an axis of size 1, which the result has at the given position. */
    public static Node unsqueeze(GraphBuilder b, Node x, int axis) {
        return Reductions.keepDims(b, x, List.of(axis));
    }

    /** Lays the elements along one axis of a result of the given rank, so that they broadcast over the others. */
    public static Node along(GraphBuilder b, Node x, int axis, int rank) {
        return b.reshape(
                x, Axes.with(Collections.nCopies(rank, Size.ONE), axis, x.type().count()));
    }

    /** Repeats the whole axis so many times. */
    public static Node tile(GraphBuilder b, Node x, int axis, Size times) {
        return repeat(b, x, axis, axis, times);
    }

    /** Repeats each position along the axis so many times in a row. */
    public static Node repeatEach(GraphBuilder b, Node x, int axis, Size times) {
        return repeat(b, x, axis, axis + 1, times);
    }

    /** Follows each element along the axis with {@code step - 1} zeros. */
    public static Node spread(GraphBuilder b, Node x, int axis, long step) {
        if (step == 1) {
            return x;
        }
        Node zero = b.constant(NdArray.scalar(x.dtype(), 0L));
        Node followed = b.pad(unsqueeze(b, x, axis + 1), axis + 1, Size.ZERO, Size.of(step - 1), zero);
        return flatten(b, followed, axis, axis + 1);
    }

    /** Broadcasts along a new axis next to the given one, and merges the two. */
    private static Node repeat(GraphBuilder b, Node x, int axis, int newAxis, Size times) {
        if (times.is(1)) {
            return x;
        }
        Node spread = unsqueeze(b, x, newAxis);
        return flatten(b, b.expand(spread, Axes.with(spread.shape(), newAxis, times)), axis, axis + 1);
    }

    public static Node concat(GraphBuilder b, List<Node> pieces, int axis) {
        Node first = pieces.get(0);
        List<Node> fitted = new ArrayList<>();
        for (Node piece : pieces) {
            Types.requireSame("concat", first, piece);
            List<Size> shape = axis < piece.rank() ? Axes.with(first.shape(), axis, piece.dim(axis)) : first.shape();
            fitted.add(Broadcasting.exactly(
                    b,
                    piece,
                    shape,
                    () -> "concat: shapes differ beside axis " + axis + ": " + first.shape() + " and " + piece.shape()
                            + ". Pad or slice one of them."));
        }
        return b.concat(fitted, axis);
    }

    public static Node stack(GraphBuilder b, List<Node> pieces, int axis) {
        Node first = pieces.get(0);
        List<Node> layers = new ArrayList<>();
        for (Node piece : pieces) {
            Types.requireSame("stack", first, piece);
            Node fitted = Broadcasting.exactly(
                    b,
                    piece,
                    first.shape(),
                    () -> "stack: shapes differ: " + first.shape() + " and " + piece.shape()
                            + ". Use concat to join unequal lengths.");
            layers.add(unsqueeze(b, fitted, axis));
        }
        return b.concat(layers, axis);
    }
}
