package dev.weft.internal.ops;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/** Views and updates of ranges along one resolved axis. */
public final class Slicing {
    /** No axis is this long, so a bound this far out means "to the end". It leaves room for arithmetic. */
    private static final long FAR = 1L << 60;

    private Slicing() {}

    /** Python's slice: negative bounds count from the end, and bounds outside the axis are clipped. */
    public static Node slice(GraphBuilder b, Node x, int axis, long start, long end, long step) {
        if (step == 0) {
            throw new InvalidInputException("slice: the step is 0");
        }
        // Each bound is clipped on one side only. Past the other the slice is empty, and may then start anywhere.
        Size length = x.dim(axis);
        long stride = Math.max(-FAR, Math.min(step, FAR));
        Size first = step > 0 ? notBelow(start, length, Size.ZERO) : notAbove(start, length, length.minus(1));
        Size stop = step > 0 ? notAbove(end, length, length) : notBelow(end, length, Size.of(-1));
        Size count = stop.minus(first)
                .times(Long.signum(step))
                .ceilDiv(Math.abs(stride))
                .max(Size.ZERO);
        return count.is(0) ? b.slice(x, axis, Size.ZERO, 1, count) : b.slice(x, axis, first, stride, count);
    }

    /** Takes a range that must lie within the axis, so that its length stays a simple expression. */
    public static Node range(GraphBuilder b, String operation, Node x, int axis, Size start, Size end) {
        Supplier<String> context = () -> operation + ": the range from " + start + " to " + end
                + " does not lie within axis " + axis + " of " + x.shape();
        b.guards().requireAtMost(Size.ZERO, start, context);
        b.guards().requireAtMost(start, end, context);
        b.guards().requireAtMost(end, x.dim(axis), context);
        return b.slice(x, axis, start, 1, end.minus(start));
    }

    /** Takes one position, and removes the axis. */
    public static Node select(GraphBuilder b, Node x, int axis, long index) {
        Supplier<String> context =
                () -> "select: index " + index + " is out of range for axis " + axis + " of " + x.shape();
        Size position = position(index, x.dim(axis));
        b.guards().requireAtMost(Size.ZERO, position, context);
        b.guards().requireAtMost(position.plus(1), x.dim(axis), context);
        return Reshaping.squeeze(b, b.slice(x, axis, position, 1, Size.ONE), List.of(axis));
    }

    public static List<Node> split(GraphBuilder b, Node x, int axis, List<Size> lengths) {
        b.guards()
                .requireEqual(
                        lengths.stream().reduce(Size.ZERO, Size::plus),
                        x.dim(axis),
                        () -> "split: the lengths " + lengths + " do not add up to axis " + axis + " of " + x.shape());
        List<Node> pieces = new ArrayList<>();
        Size start = Size.ZERO;
        for (Size length : lengths) {
            pieces.add(b.slice(x, axis, start, 1, length));
            start = start.plus(length);
        }
        return pieces;
    }

    public static List<Node> splitEvenly(GraphBuilder b, Node x, int axis, int parts) {
        Supplier<String> context = () -> "split: axis " + axis + " of " + x.shape() + " does not divide into " + parts
                + " equal parts. Give the lengths instead.";
        if (parts < 1) {
            throw new InvalidInputException(context.get());
        }
        b.guards().requireEqual(x.dim(axis).mod(parts), Size.ZERO, context);
        return split(b, x, axis, Collections.nCopies(parts, x.dim(axis).floorDiv(parts)));
    }

    public static Node roll(GraphBuilder b, Node x, int axis, long shift) {
        Size wrapped = Size.of(shift).mod(x.dim(axis));
        if (wrapped.is(0)) {
            return x;
        }
        List<Node> pieces = split(b, x, axis, List.of(x.dim(axis).minus(wrapped), wrapped));
        return b.concat(List.of(pieces.get(1), pieces.get(0)), axis);
    }

    /** Replaces the positions {@code start + i * step} by the update, which broadcasts beside the axis. */
    public static Node update(GraphBuilder b, Node x, int axis, Size start, long step, Node update) {
        Types.requireSame("sliceUpdate", x, update);
        Supplier<String> context = () -> "sliceUpdate: an update of " + update.shape() + " from " + start + " by "
                + step + " does not fit axis " + axis + " of " + x.shape();
        if (update.rank() != x.rank() || step < 1) {
            throw new InvalidInputException(context.get() + ". It needs the same rank and a positive step.");
        }
        Size length = update.dim(axis);
        Node fitted = Broadcasting.to(b, update, Axes.with(x.shape(), axis, length), context);
        Size end = start.plus(length.minus(1).times(step)).plus(1);
        b.guards().requireAtMost(Size.ZERO, start, context);
        b.guards().requireAtMost(end, x.dim(axis), context);
        if (step > 1) {
            Node offsets =
                    Elementwise.binary(b, "sliceUpdate", Fn.MUL, b.iota(fitted.shape(), axis), b.size(Size.of(step)));
            Node positions = Elementwise.binary(b, "sliceUpdate", Fn.ADD, offsets, b.size(start));
            return b.add(new Op.Scatter(axis, Combiner.REPLACE), x, positions, fitted);
        }
        Node before = b.slice(x, axis, Size.ZERO, 1, start);
        Node after = b.slice(x, axis, end, 1, x.dim(axis).minus(end));
        return b.concat(List.of(before, fitted, after), axis);
    }

    /** Returns the position of an index, where a negative one counts from the end. */
    public static Size position(long index, Size length) {
        return index < 0 ? length.plus(Math.max(index, -FAR)) : Size.of(Math.min(index, FAR));
    }

    private static Size notBelow(long bound, Size length, Size lowest) {
        if (Math.abs(Math.max(bound, -FAR)) >= FAR) {
            return bound < 0 ? lowest : length;
        }
        return position(bound, length).max(lowest);
    }

    private static Size notAbove(long bound, Size length, Size highest) {
        if (Math.abs(Math.max(bound, -FAR)) >= FAR) {
            return bound < 0 ? Size.of(-1) : highest;
        }
        return position(bound, length).min(highest);
    }
}
