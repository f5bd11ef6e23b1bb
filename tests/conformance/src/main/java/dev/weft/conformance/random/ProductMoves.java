package dev.weft.conformance.random;

import dev.weft.array.DType;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.ConvolutionAxis;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.pass.AttentionLowering;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Grows a graph by a contraction, a convolution or attention. */
final class ProductMoves {
    /** Keeps the work of one product small enough for code that the JIT has not reached. */
    private static final long MAX_MULTIPLICATIONS = 12_000;

    private ProductMoves() {}

    static Node contract(Sketch sketch, Node start) {
        Node x = sketch.converted(sketch.withRankAtLeast(start, 2), MapMoves::isReal);
        boolean onLeft = !sketch.oneIn(3);
        List<Size> shape = new ArrayList<>(x.shape().subList(0, x.rank() - 2));
        Size free = sketch.length(room(sketch, x, 70));
        shape.addAll(onLeft ? List.of(x.dim(-1), free) : List.of(free, x.dim(-2)));
        Node other = weights(sketch, x.dtype(), shape);
        Op op = new Op.Contract(sketch.oneIn(5) ? sketch.type(MapMoves::isReal) : x.dtype());
        return onLeft ? sketch.builder.add(op, x, other) : sketch.builder.add(op, other, x);
    }

    /** Maps one or two recomputed products, and then multiplies or reduces the result, or its transpose. */
    static Node chain(Sketch sketch, Node start) {
        GraphBuilder builder = sketch.builder;
        Node x = sketch.converted(sketch.withRankAtLeast(start, 2), type -> type.isFloat() && !type.isHalf());
        Op link = new Op.Contract(x.dtype(), true);
        List<Size> right = matrices(x, x.dim(-1), sketch.length(room(sketch, x, 70) / 2 + 1));
        Node left = builder.add(link, x, weights(sketch, x.dtype(), right));
        Node other = sketch.oneIn(2)
                ? builder.add(link, x, weights(sketch, x.dtype(), right))
                : sketch.operand(x.dtype(), left.shape());
        left = builder.map(sketch.oneOf(List.of(Fn.ADD, Fn.MUL)), left, other);
        boolean causal = sketch.oneIn(2);
        if (causal) {
            left = builder.map(Fn.WHERE, AttentionLowering.seen(builder, left), left, builder.filledLike(left, 0));
        }
        int last = left.rank() - 1;
        left = sketch.oneIn(2) ? builder.swapAxes(left, last - 1, last) : left;
        if (sketch.oneIn(3)) {
            return builder.reduce(sketch.oneOf(List.of(Combiner.SUM, Combiner.MAX)), left, List.of(last));
        }
        Node values = weights(sketch, x.dtype(), matrices(x, left.dim(last), sketch.length(19)));
        return builder.contract(left, causal ? finite(builder, values) : values);
    }

    /** A skipped masked tile may hide a value that is not finite, so then no result would be the one right answer. */
    private static Node finite(GraphBuilder builder, Node x) {
        Node isFinite = builder.map(Fn.LT, builder.map(Fn.ABS, x), builder.filledLike(x, Double.POSITIVE_INFINITY));
        return builder.map(Fn.WHERE, isFinite, x, builder.filledLike(x, 1));
    }

    static Node convolve(Sketch sketch, Node start) {
        Node x = sketch.converted(sketch.withRankAtLeast(start, sketch.between(3, 4)), MapMoves::isReal);
        if (x.rank() > 5) {
            return x;
        }
        long channels = x.dim(1).isConstant() ? x.dim(1).constant() : 1;
        long groups = sketch.oneIn(2)
                ? 1
                : sketch.oneOf(LongStream.rangeClosed(1, 19)
                        .filter(d -> channels % d == 0)
                        .boxed()
                        .toList());
        List<Size> shape = new ArrayList<>(List.of(
                Size.of(groups * sketch.between(1, groups > 1 ? 2 : room(sketch, x, 40) / 4 + 1)),
                x.dim(1).floorDiv(groups)));
        List<ConvolutionAxis> axes = new ArrayList<>();
        for (int axis = 2; axis < x.rank(); axis++) {
            long length = sketch.valueOf(x.dim(axis));
            Size before = Size.of(sketch.between(length > 2 ? -1 : 0, 2));
            Size after = Size.of(sketch.between(length > 2 ? -1 : length == 0 ? 1 : 0, 2));
            ConvolutionAxis walk = new ConvolutionAxis(step(sketch), before, after, step(sketch), step(sketch));
            long padded = sketch.valueOf(walk.paddedLength(x.dim(axis)));
            shape.add(Size.of(sketch.between(1, Math.min(3, (padded - 1) / walk.dilation() + 1))));
            axes.add(walk);
        }
        return sketch.builder.add(new Op.Convolve(axes, (int) groups), x, weights(sketch, x.dtype(), shape));
    }

    static Node attend(Sketch sketch, Node start) {
        GraphBuilder builder = sketch.builder;
        Node queries = sketch.converted(sketch.withRankAtLeast(start, 2), DType::isFloat);
        DType type = queries.dtype();
        Size keyCount = sketch.oneIn(3) && sketch.valueOf(queries.dim(-2)) < 40
                ? queries.dim(-2)
                : sketch.length(room(sketch, queries, 70));
        Size width = sketch.oneIn(2) ? queries.dim(-1) : sketch.length(19);
        List<Node> operands = new ArrayList<>(List.of(
                queries,
                weights(sketch, type, matrices(queries, keyCount, queries.dim(-1))),
                weights(sketch, type, matrices(queries, keyCount, width))));
        if (sketch.oneIn(2)) {
            List<Size> scores = matrices(queries, queries.dim(-2), keyCount);
            Node mask = sketch.operand(type, scores);
            Node hidden = builder.filledLike(mask, Double.NEGATIVE_INFINITY);
            operands.add(
                    sketch.oneIn(3) ? mask : builder.map(Fn.WHERE, sketch.operand(DType.BOOL, scores), mask, hidden));
        }
        double scale = sketch.oneOf(List.of(1.0, 0.125, 0.3, -0.5));
        return builder.add(new Op.Attention(scale, sketch.oneIn(3), sketch.oneIn(2)), operands);
    }

    private static Node weights(Sketch sketch, DType type, List<Size> shape) {
        return sketch.oneIn(3) ? sketch.operand(type, shape) : sketch.denseOperand(type, shape);
    }

    private static List<Size> matrices(Node batched, Size rows, Size columns) {
        List<Size> shape = new ArrayList<>(batched.shape().subList(0, batched.rank() - 2));
        shape.addAll(List.of(rows, columns));
        return shape;
    }

    private static long room(Sketch sketch, Node x, long limit) {
        return Math.max(1, Math.min(limit, MAX_MULTIPLICATIONS / Math.max(1, sketch.count(x))));
    }

    private static int step(Sketch sketch) {
        return sketch.oneIn(3) ? sketch.between(2, 3) : 1;
    }
}
