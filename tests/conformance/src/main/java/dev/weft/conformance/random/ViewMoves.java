package dev.weft.conformance.random;

import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Grows a graph by a primitive that moves elements. */
final class ViewMoves {
    private static final int MAX_RANK = 8;

    private ViewMoves() {}

    /** Stacks up to three views. */
    static Node views(Sketch sketch, Node start) {
        Node x = start;
        for (int left = sketch.between(1, 3); left > 0; left--) {
            x = sketch.withRankAtLeast(x, 1);
            x = switch (sketch.random.nextInt(x.rank() < MAX_RANK ? 12 : 7)) {
                case 0, 1 -> permute(sketch, x);
                case 2, 3 -> slice(sketch, x);
                case 4 -> sketch.builder.flip(x, sketch.axis(x));
                case 5 -> pad(sketch, x);
                case 6, 7 -> merge(sketch, x);
                case 8, 9 -> split(sketch, x);
                case 10 -> expand(sketch, x);
                default -> window(sketch, x);
            };
        }
        return x;
    }

    static Node concat(Sketch sketch, Node start) {
        Node x = sketch.withRankAtLeast(start, 1);
        int axis = sketch.axis(x);
        List<Node> pieces = new ArrayList<>(List.of(x));
        for (int left = sketch.oneIn(8) ? sketch.between(3, 9) : sketch.between(1, 2); left > 0; left--) {
            List<Size> shape = new ArrayList<>(x.shape());
            if (sketch.oneIn(2)) {
                shape.set(axis, sketch.length(19));
            }
            pieces.add(sketch.between(0, pieces.size()), sketch.operand(x.dtype(), shape));
        }
        return sketch.builder.concat(pieces, axis);
    }

    static Node window(Sketch sketch, Node x) {
        int axis = sketch.axis(x);
        long length = sketch.valueOf(x.dim(axis));
        if (length == 0) {
            return x;
        }
        int dilation = sketch.between(1, 2);
        int size = sketch.between(1, Math.min(4, (length - 1) / dilation + 1));
        return sketch.builder.add(new Op.Window(axis, Size.of(size), sketch.between(1, 3), dilation), x);
    }

    static Node pad(Sketch sketch, Node x) {
        Node fill = sketch.oneIn(4) ? sketch.operand(x.dtype(), List.of()) : sketch.scalar(x.dtype());
        Size before = sketch.oneIn(5) ? sketch.length(9) : Size.of(sketch.between(0, 2));
        Size after = sketch.oneIn(5) ? sketch.length(9) : Size.of(sketch.between(0, 2));
        return sketch.builder.pad(x, sketch.axis(x), before, after, fill);
    }

    private static Node permute(Sketch sketch, Node x) {
        List<Integer> axes = new ArrayList<>();
        GraphBuilder.allAxes(x).forEach(axis -> axes.add(sketch.between(0, axes.size()), axis));
        return sketch.builder.permute(x, axes);
    }

    private static Node slice(Sketch sketch, Node x) {
        int axis = sketch.axis(x);
        long length = sketch.valueOf(x.dim(axis));
        int skipped = sketch.between(0, length / 3);
        int dropped = sketch.between(0, sketch.oneIn(10) ? length - skipped : length / 4);
        int step = sketch.oneIn(2) ? 1 : sketch.between(1, 3);
        Size count = x.dim(axis).minus((long) skipped + dropped).ceilDiv(step);
        count = sketch.oneIn(2) ? count.max(Size.ZERO) : count;
        count = sketch.oneIn(8) ? Size.of(sketch.valueOf(count)) : count;
        return sketch.oneIn(4)
                ? sketch.builder.slice(x, axis, x.dim(axis).minus(skipped + 1L), -step, count)
                : sketch.builder.slice(x, axis, Size.of(skipped), step, count);
    }

    private static Node merge(Sketch sketch, Node x) {
        List<Size> shape = new ArrayList<>(x.shape());
        int first = sketch.between(0, Math.max(0, x.rank() - 2));
        List<Size> merged = shape.subList(first, sketch.between(Math.min(first + 2, x.rank()), x.rank()));
        Size product = Size.product(merged);
        merged.clear();
        if (!product.is(1)) {
            merged.add(product);
        }
        return sketch.builder.reshape(x, shape);
    }

    /** Splits an axis in two, or exchanges the sizes of two axes while the elements keep their order. */
    private static Node split(Sketch sketch, Node x) {
        List<Size> shape = new ArrayList<>(x.shape());
        int axis = sketch.axis(x);
        Size removed = shape.remove(axis);
        if (x.rank() > 1 && sketch.oneIn(3)) {
            shape.add(sketch.between(0, shape.size()), removed);
            return sketch.builder.reshape(x, shape);
        }
        long length = sketch.valueOf(removed);
        long divisor = sketch.oneOf(LongStream.rangeClosed(1, 16)
                .filter(d -> length % d == 0)
                .boxed()
                .toList());
        shape.add(axis, Size.of(divisor));
        shape.add(axis + sketch.between(0, 1), removed.floorDiv(divisor));
        return sketch.builder.reshape(x, shape);
    }

    private static Node expand(Sketch sketch, Node x) {
        List<Size> shape = new ArrayList<>(x.shape());
        int axis = sketch.between(0, x.rank());
        shape.add(axis, Size.ONE);
        Node unsqueezed = sketch.builder.reshape(x, shape);
        shape.set(axis, sketch.length(sketch.count(x) > 30 ? 4 : 37));
        return sketch.builder.expand(unsqueezed, shape);
    }
}
