package dev.weft.internal.pass;

import dev.weft.array.DType;
import dev.weft.internal.graph.AttentionOperands;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Activations;
import dev.weft.internal.ops.Elementwise;
import dev.weft.internal.ops.Types;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decomposes attention into two contractions around a softmax, if it does not suit its kernel or if the graph stores its
 * scores anyway, as the gradient of a short sequence does. Between the contractions, 16-bit floats stay in f32.
 */
public final class AttentionLowering {
    private static final int MOST_BYTES_OF_A_HEAD = 1024;

    private AttentionLowering() {}

    /** Returns the widest head that the attention kernel takes in this type: 256, or 128 in f64. */
    public static int widestHead(DType type) {
        return MOST_BYTES_OF_A_HEAD / Math.max(Float.BYTES, type.bytes());
    }

    static IrGraph run(IrGraph graph) {
        Set<List<Node>> multiplied = graph.nodes().stream()
                .filter(node -> node.op() instanceof Op.Contract product && !product.recomputed())
                .filter(node -> node.operand(1).kind() == Kind.PERMUTE)
                .map(node -> List.of(node.operand(0), node.operand(1).operand(0)))
                .collect(Collectors.toSet());
        return Pass.rewriteWhere(
                graph,
                node -> node.kind() == Kind.ATTENTION
                        && (!suitsKernel(AttentionOperands.of(node.operands()))
                                || multiplied.contains(node.operands().subList(0, 2))),
                AttentionLowering::lower);
    }

    /** The attention kernel packs keys and values, which one query cannot repay. */
    public static boolean suitsKernel(Node queries, Node values) {
        return !queries.dim(-2).is(1) && hasHeadsWithin(widestHead(queries.dtype()), queries, values);
    }

    /** Only the kernel leaves out the keys beyond a range, which is worth it even for one query. */
    private static boolean suitsKernel(AttentionOperands<Node> operands) {
        Node queries = operands.queries();
        return operands.range() == null
                ? suitsKernel(queries, operands.values())
                : hasHeadsWithin(widestHead(queries.dtype()), queries, operands.values());
    }

    public static boolean hasHeadsWithin(int widest, Node queries, Node values) {
        return Stream.of(queries.dim(-1), values.dim(-1))
                .allMatch(width -> width.isConstant() && width.constant() > 0 && width.constant() <= widest);
    }

    private static Node lower(GraphBuilder builder, Node node, List<Node> operands) {
        Op.Attention op = node.op(Op.Attention.class);
        Node scores = scores(builder, op, new Op.Contract(node.dtype().isHalf() ? DType.F32 : node.dtype()), operands);
        List<Integer> keyAxis = List.of(node.rank() - 1);
        Node largest = builder.reduce(Combiner.MAX, scores, keyAxis);
        Node weights =
                builder.map(Fn.EXP, builder.map(Fn.SUB, scores, builder.unreduce(largest, keyAxis, scores.shape())));
        Node result = builder.contract(
                Activations.shares(builder, weights, keyAxis), builder.cast(operands.get(2), scores.dtype()));
        if (op.zeroMaskedRows()) {
            Node rowMax = builder.unreduce(largest, keyAxis, result.shape());
            Node masked = builder.map(Fn.EQ, rowMax, builder.filledLike(rowMax, Double.NEGATIVE_INFINITY));
            result = builder.map(Fn.WHERE, masked, builder.filledLike(result, 0), result);
        }
        return builder.cast(result, node.dtype());
    }

    /** Spells attention out in a form that has gradients, with a change to its weights after the softmax. */
    public static Node withWeights(GraphBuilder b, Op.Attention op, List<Node> operands, UnaryOperator<Node> change) {
        DType type = operands.get(0).dtype();
        Node scores = scores(b, op, new Op.Contract(Types.wide(type)), operands);
        List<Integer> keyAxis = List.of(scores.rank() - 1);
        Node peak = Elementwise.stopGradient(b, b.reduce(Combiner.MAX, scores, keyAxis));
        // A query that sees no key gives zeros, and no NaN. Only a mask or a range can leave one so.
        Node blind = b.map(Fn.EQ, peak, b.filledLike(peak, Double.NEGATIVE_INFINITY));
        boolean hidesRows = AttentionOperands.of(operands).mask() != null
                || AttentionOperands.of(operands).range() != null;
        UnaryOperator<Node> zeroIfBlind =
                x -> hidesRows ? b.map(Fn.WHERE, b.unreduce(blind, keyAxis, x.shape()), b.filledLike(x, 0), x) : x;
        Node weights = change.apply(Activations.softmax(b, zeroIfBlind.apply(scores), keyAxis));
        return b.cast(zeroIfBlind.apply(b.contract(weights, b.cast(operands.get(2), scores.dtype()))), type);
    }

    /** Returns the scaled and masked scores, of which the softmax is taken. */
    public static Node scores(GraphBuilder builder, Op.Attention op, Op.Contract product, List<Node> operands) {
        Node queries = operands.get(0);
        int last = queries.rank() - 1;
        Node scores = builder.add(product, queries, builder.swapAxes(operands.get(1), last - 1, last));
        scores = builder.map(Fn.MUL, scores, builder.filledLike(scores, op.scale()));
        AttentionOperands<Node> named = AttentionOperands.of(operands);
        Node mask = named.mask();
        if (mask != null) {
            scores = builder.map(Fn.ADD, scores, builder.cast(mask, product.result()));
        }
        AttentionOperands.KeyRange<Node> range = named.range();
        if (range != null) {
            scores = hideUnless(builder, within(builder, range, scores), scores);
        }
        return op.causal() ? hideUnless(builder, seen(builder, scores), scores) : scores;
    }

    private static Node hideUnless(GraphBuilder builder, Node visible, Node scores) {
        return builder.map(Fn.WHERE, visible, scores, builder.filledLike(scores, Double.NEGATIVE_INFINITY));
    }

    private static Node within(GraphBuilder builder, AttentionOperands.KeyRange<Node> range, Node scores) {
        Node key = position(builder, scores, scores.rank() - 1);
        UnaryOperator<Node> asPosition = bound -> {
            Node clamped = builder.map(
                    Fn.MIN,
                    builder.map(Fn.MAX, bound, builder.filledLike(bound, 0)),
                    builder.filledLike(bound, Integer.MAX_VALUE));
            return builder.expand(builder.cast(clamped, DType.I32), scores.shape());
        };
        return builder.map(
                Fn.AND,
                builder.map(Fn.LE, asPosition.apply(range.first()), key),
                builder.map(Fn.LT, key, asPosition.apply(range.end())));
    }

    /** Returns, in the shape of the scores, where a causal query sees a key. */
    public static Node seen(GraphBuilder builder, Node scores) {
        int last = scores.rank() - 1;
        return builder.map(Fn.LE, position(builder, scores, last), position(builder, scores, last - 1));
    }

    /** Positions are i32, as wide as the scores' lanes. No sequence whose scores can be computed is too long for that. */
    private static Node position(GraphBuilder builder, Node scores, int axis) {
        return builder.cast(builder.iota(scores.shape(), axis), DType.I32);
    }
}
