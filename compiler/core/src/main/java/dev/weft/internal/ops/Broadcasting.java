package dev.weft.internal.ops;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.BroadcastRule;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** NumPy's broadcasting over symbolic sizes. The builder's {@link BroadcastRule} says what a dynamic size does. */
public final class Broadcasting {
    private Broadcasting() {}

    /** Returns the operands, all in one shape. */
    public static List<Node> together(GraphBuilder b, String operation, List<Node> operands) {
        List<Size> shape = common(b, Lists.map(operands, Node::shape));
        Supplier<String> context = () -> operation + ": shapes do not broadcast: "
                + operands.stream().map(x -> x.shape().toString()).collect(Collectors.joining(" and "))
                + ". Counted from the end, sizes must be equal or 1.";
        return Lists.map(operands, x -> to(b, x, shape, context));
    }

    /** Returns the shape that the given ones broadcast to if they do, which {@link #to} checks. */
    public static List<Size> common(GraphBuilder b, List<List<Size>> shapes) {
        int rank = shapes.stream().mapToInt(List::size).max().orElse(0);
        List<Size> common = new ArrayList<>(Collections.nCopies(rank, Size.ONE));
        for (List<Size> shape : shapes) {
            for (int i = 0; i < shape.size(); i++) {
                int axis = rank - shape.size() + i;
                common.set(axis, b.broadcastRule().common(common.get(axis), shape.get(i)));
            }
        }
        return common;
    }

    public static Node to(GraphBuilder b, String operation, Node x, List<Size> shape) {
        return to(
                b,
                x,
                shape,
                () -> operation + ": cannot broadcast " + x.shape() + " to " + shape
                        + ". Counted from the end, each size must be the target's or 1.");
    }

    public static Node to(GraphBuilder b, Node x, List<Size> shape, Supplier<String> context) {
        int missing = shape.size() - x.rank();
        if (missing < 0) {
            throw new InvalidInputException(context.get());
        }
        Node result = x;
        for (int axis = 0; axis < x.rank(); axis++) {
            Size target = shape.get(missing + axis);
            result = switch (b.broadcastRule().fit(x.dim(axis), target)) {
                case EQUAL -> coerce(b, result, axis, target, context);
                case ONE -> coerce(b, result, axis, Size.ONE, context);
                case EITHER -> OpenBroadcasts.stretch(b, result, axis, target, context);
            };
        }
        return b.broadcast(result, shape);
    }

    /** Repeats a vector to a shape, in which it runs along the axis. */
    public static Node alongAxis(GraphBuilder b, String operation, Node vector, List<Size> shape, int axis) {
        Node fitted = exactly(
                b,
                vector,
                List.of(shape.get(axis)),
                () -> operation + ": " + vector.shape() + " is not a vector as long as axis " + axis + " of " + shape);
        return b.expand(Reshaping.along(b, fitted, axis, shape.size()), shape);
    }

    /** Gives the operand a shape that must equal its own. Nothing stretches. */
    public static Node exactly(GraphBuilder b, Node x, List<Size> shape, Supplier<String> context) {
        if (x.rank() != shape.size()) {
            throw new InvalidInputException(context.get());
        }
        Node result = x;
        for (int axis = 0; axis < x.rank(); axis++) {
            result = coerce(b, result, axis, shape.get(axis), context);
        }
        return result;
    }

    private static Node coerce(GraphBuilder b, Node x, int axis, Size size, Supplier<String> context) {
        return x.dim(axis).equals(size) ? x : b.coerce(x, axis, size, context);
    }
}
