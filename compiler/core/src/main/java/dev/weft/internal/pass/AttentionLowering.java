package dev.weft.internal.pass;

import dev.weft.array.DType;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.kernel.AttentionKernel;
import dev.weft.internal.ops.Activations;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decomposes attention into two contractions around a softmax, if it does not suit its kernel or if the graph stores its
 * scores anyway, as the gradient of a short sequence does. Between the contractions, 16-bit floats stay in f32.
 */
public final class AttentionLowering {
    private AttentionLowering() {}

    static IrGraph run(IrGraph graph) {
        Set<List<Node>> multiplied = graph.nodes().stream()
                .filter(node -> node.op() instanceof Op.Contract product && !product.recomputed())
                .filter(node -> node.operand(1).kind() == Kind.PERMUTE)
                .map(node -> List.of(node.operand(0), node.operand(1).operand(0)))
                .collect(Collectors.toSet());
        return Pass.rewriteWhere(
                graph,
                node -> node.kind() == Kind.ATTENTION
                        && (!suitsKernel(node.operand(0), node.operand(2))
                                || multiplied.contains(node.operands().subList(0, 2))),
                AttentionLowering::lower);
    }

    /** The attention kernel keeps whole heads in the cache, and packs keys and values, which one query cannot repay. */
    public static boolean suitsKernel(Node queries, Node values) {
        return !queries.dim(-2).is(1)
                && Stream.of(queries.dim(-1), values.dim(-1))
                        .allMatch(width -> width.isConstant()
                                && width.constant() > 0
                                && width.constant() <= AttentionKernel.MAX_WIDTH);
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

    /** Returns the scaled and masked scores, of which the softmax is taken. */
    public static Node scores(GraphBuilder builder, Op.Attention op, Op.Contract product, List<Node> operands) {
        Node queries = operands.get(0);
        int last = queries.rank() - 1;
        Node scores = builder.add(product, queries, builder.swapAxes(operands.get(1), last - 1, last));
        scores = builder.map(Fn.MUL, scores, builder.filledLike(scores, op.scale()));
        if (operands.size() > 3) {
            scores = builder.map(Fn.ADD, scores, builder.cast(operands.get(3), product.result()));
        }
        if (op.causal()) {
            scores = builder.map(
                    Fn.WHERE, seen(builder, scores), scores, builder.filledLike(scores, Double.NEGATIVE_INFINITY));
        }
        return scores;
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
