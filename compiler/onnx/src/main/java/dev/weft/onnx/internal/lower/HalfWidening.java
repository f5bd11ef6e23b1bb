package dev.weft.onnx.internal.lower;

import dev.weft.array.DType;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Types;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Computes a model's 16-bit floats in f32 from node to node, as ONNX Runtime does on the CPU. Exports rely on that: a
 * layer norm in pieces squares values that f16 cannot hold the square of.
 *
 * <p>Operators are lowered in the model's own types, and this rewrites the result. Inputs, weights and whatever only
 * moves their elements stay narrow.
 */
public final class HalfWidening {
    private final GraphBuilder builder;

    /** By identity of the operation, which the copy of a node in a body keeps. */
    private final Set<Op> roundings = Collections.newSetFromMap(new IdentityHashMap<>());

    public HalfWidening(GraphBuilder builder) {
        this.builder = builder;
    }

    /** Returns a cast that still rounds once the graph is widened. */
    public Node rounded(Node x, DType type) {
        if (!type.isHalf()) {
            return builder.cast(x, type);
        }
        Node rounding = builder.add(new Op.Cast(type), x);
        roundings.add(rounding.op());
        return rounding;
    }

    /** Widens a graph of this builder, whose outputs have been {@linkplain #rounded rounded}. */
    public IrGraph widen(IrGraph graph) {
        return graph.anyNode(node -> node.dtype().isHalf()) ? GraphRewriter.rewriteDeep(graph, this::widen) : graph;
    }

    private Node widen(GraphBuilder b, Node node, List<Node> operands) {
        if (node.kind() == Kind.CAST) {
            return b.cast(operands.get(0), roundings.contains(node.op()) ? node.dtype() : Types.wide(node.dtype()));
        }
        if (node.kind() == Kind.BITCAST) {
            return b.add(node.op(), b.cast(operands.get(0), node.operand(0).dtype()));
        }
        boolean narrow = IntStream.range(0, operands.size())
                .allMatch(i -> operands.get(i).dtype() == node.operand(i).dtype());
        List<Node> wide = narrow && (onlyMoves(node) || node.kind() == Kind.CONTRACT)
                ? operands
                : operands.stream()
                        .map(operand -> multipliesHalves(node)
                                ? widenFactor(b, node.operand(0), operand)
                                : Types.widen(b, operand))
                        .toList();
        return b.add(node.kind() == Kind.CONTRACT ? new Op.Contract(Types.wide(node.dtype())) : node.op(), wide);
    }

    /** Notes the model's type on a product's operand, so that tensor cores can still multiply it. */
    private static Node widenFactor(GraphBuilder b, Node original, Node operand) {
        return b.add(new Op.Cast(DType.F32, original.dtype()), operand);
    }

    private static boolean multipliesHalves(Node node) {
        return switch (node.kind()) {
            case CONTRACT, CONVOLVE, ATTENTION -> node.operand(0).dtype().isHalf();
            default -> false;
        };
    }

    private static boolean onlyMoves(Node node) {
        return switch (node.kind()) {
            case PAD, CONCAT, GATHER, STOP_GRADIENT -> true;
            case SCATTER -> node.op(Op.Scatter.class).combiner() == Combiner.REPLACE;
            default -> node.kind().isPureView() || node.is(Fn.WHERE);
        };
    }
}
