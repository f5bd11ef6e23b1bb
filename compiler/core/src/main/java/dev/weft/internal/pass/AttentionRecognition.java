package dev.weft.internal.pass;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds {@code softmax(scale * q k + mask) v} spelled out, where nothing else needs the scores, and
 * makes it one attention node.
 */
public final class AttentionRecognition {
    /**
     * Spelled-out attention.
     *
     * @param sources the queries, the transposed keys, the values and perhaps a mask
     */
    public record Match(Op.Attention op, List<Node> sources) {
        public static final int KEYS = 1;
        private static final int VALUES = 2;

        /** Returns the attention node's operands, made of what stands for each source in the builder. */
        public List<Node> operands(GraphBuilder builder, UnaryOperator<Node> copy) {
            List<Node> operands = new ArrayList<>(sources);
            operands.replaceAll(copy);
            Node keys = operands.get(KEYS);
            operands.set(KEYS, builder.swapAxes(keys, keys.rank() - 2, keys.rank() - 1));
            return operands;
        }
    }

    /** Scores as a product of queries and transposed keys, scaled and then masked. */
    private record Scores(
            Node product, double scale, @Nullable Node mask) {}

    private static final int USES_BY_A_GUARD = 3;

    private final Map<Node, Integer> uses = new HashMap<>();

    private AttentionRecognition(List<Node> nodes, Collection<Node> kept) {
        nodes.forEach(node -> node.operands().forEach(operand -> uses.merge(operand, 1, Integer::sum)));
        kept.forEach(node -> uses.merge(node, 1, Integer::sum));
    }

    /** Returns the matches by their last products. None has a node that is {@code kept} within it. */
    public static Map<Node, Match> find(List<Node> nodes, Collection<Node> kept) {
        AttentionRecognition recognition = new AttentionRecognition(nodes, kept);
        Map<Node, Match> found = recognition.findAmong(nodes);
        found.keySet().removeIf(recognition::isGuarded);
        return found;
    }

    private Map<Node, Match> findAmong(List<Node> nodes) {
        Map<Node, Match> found = new HashMap<>();
        for (Node node : nodes) {
            Scores scores = isPlainProduct(node) ? match(node) : null;
            if (scores != null) {
                List<Node> sources = new ArrayList<>(scores.product.operands());
                sources.add(node.operand(1));
                if (scores.mask != null) {
                    sources.add(scores.mask);
                }
                found.put(node, new Match(new Op.Attention(scores.scale, false, false), sources));
            }
        }
        return found;
    }

    static IrGraph run(IrGraph graph) {
        List<Node> nodes = graph.nodes();
        AttentionRecognition recognition = new AttentionRecognition(nodes, graph.roots());
        Map<Node, Match> matches = recognition.findAmong(nodes);
        if (matches.isEmpty()) {
            return graph;
        }
        Map<Node, Node> copies = new HashMap<>();
        return GraphRewriter.rewrite(graph, (builder, node, operands) -> {
            Match match = matches.get(node);
            Node copy = match == null
                    ? builder.add(node.op(), operands)
                    : builder.add(
                            match.op, match.operands(builder, source -> Objects.requireNonNull(copies.get(source))));
            Node result = match != null && recognition.isGuarded(node) ? guard(builder, copy) : copy;
            copies.put(node, result);
            return result;
        });
    }

    /**
     * Gives attention the result that it would have with zeros for its NaN weights. Those fill whole rows, whose results are then
     * zeros times the values: zero again, unless a value is not finite.
     */
    private static Node guard(GraphBuilder builder, Node attention) {
        Node values = attention.operand(Match.VALUES);
        List<Integer> keyAxis = List.of(values.rank() - 2);
        Node unweighted =
                builder.reduce(Combiner.SUM, builder.map(Fn.MUL, values, Splats.zerosLike(builder, values)), keyAxis);
        return builder.map(
                Fn.WHERE,
                builder.map(Fn.NE, attention, attention),
                builder.unreduce(unweighted, keyAxis, attention.shape()),
                attention);
    }

    /** Recognises weights {@code where(x != x, 0, x)}, which PyTorch exports so that a query without keys gives zeros. */
    private boolean isGuarded(Node product) {
        Node node = product.operand(0);
        return isUsed(node, Fn.WHERE, 1)
                && isUsed(node.operand(0), Fn.NE, 1)
                && node.operand(0).operands().stream().allMatch(node.operand(2)::equals)
                && Splats.is(node.operand(1), 0);
    }

    private @Nullable Scores match(Node node) {
        boolean guarded = isGuarded(node);
        Node softmax = guarded ? node.operand(0).operand(2) : node.operand(0);
        if (uses(softmax) != (guarded ? USES_BY_A_GUARD : 1) || !isNormalised(softmax)) {
            return null;
        }
        Node weights = softmax.operand(0);
        if (!isUsed(weights, Fn.EXP, 2) || !isUsed(weights.operand(0), Fn.SUB, 1)) {
            return null;
        }
        Node logits = weights.operand(0).operand(0);
        if (uses(logits) != 2 || !isRowStatistic(perRow(weights.operand(0).operand(1)), Combiner.MAX, logits)) {
            return null;
        }
        Scores scores = scaled(logits, null);
        for (int side = 0; scores == null && logits.is(Fn.ADD) && side < 2; side++) {
            scores = uses(logits.operand(side)) == 1 ? scaled(logits.operand(side), logits.operand(1 - side)) : null;
        }
        return scores != null && AttentionLowering.suitsKernel(scores.product.operand(0), node.operand(1))
                ? scores
                : null;
    }

    private @Nullable Scores scaled(Node node, @Nullable Node mask) {
        if (isPlainProduct(node)) {
            return new Scores(node, 1, mask);
        }
        int sides = node.is(Fn.MUL) ? 2 : node.is(Fn.DIV) ? 1 : 0;
        for (int side = 0; side < sides; side++) {
            NdArray factor = Splats.valueOf(node.operand(1 - side));
            if (factor != null && isPlainProduct(node.operand(side)) && uses(node.operand(side)) == 1) {
                double scale = node.is(Fn.MUL) ? factor.getDouble(0) : 1 / factor.getDouble(0);
                return Float.isFinite((float) scale) ? new Scores(node.operand(side), scale, mask) : null;
            }
        }
        return null;
    }

    /** Tells whether the node divides rows by their totals, or multiplies them by the reciprocals of those. */
    private boolean isNormalised(Node node) {
        if (!node.is(Fn.DIV) && !node.is(Fn.MUL)) {
            return false;
        }
        Node total = perRow(node.operand(1));
        if (node.is(Fn.MUL)) {
            NdArray dividend = total != null && isUsed(total, Fn.DIV, 1) ? Splats.valueOf(total.operand(0)) : null;
            total = total != null && dividend != null && dividend.getDouble(0) == 1 ? total.operand(1) : null;
        }
        return isRowStatistic(total, Combiner.SUM, node.operand(0));
    }

    /** Returns the value that the node, and nothing else, repeats along each row. */
    private @Nullable Node perRow(Node node) {
        Node kept = Splats.unexpanded(node);
        int last = node.rank() - 1;
        boolean repeats = kept.kind() == Kind.RESHAPE
                && kept.shape().subList(0, last).equals(node.shape().subList(0, last))
                && uses(node) == 1
                && uses(kept) == 1;
        return repeats ? kept.operand(0) : null;
    }

    private boolean isRowStatistic(@Nullable Node node, Combiner combiner, Node rows) {
        if (node == null) {
            return false;
        }
        boolean stopped = combiner == Combiner.MAX && node.kind() == Kind.STOP_GRADIENT && uses(node) == 1;
        Node statistic = stopped ? node.operand(0) : node;
        return statistic.op().equals(new Op.Reduce(combiner, List.of(rows.rank() - 1)))
                && statistic.operand(0).equals(rows)
                && uses(statistic) == 1;
    }

    /** 16-bit floats are left alone, because the spelled-out graph rounds their scores. */
    private static boolean isPlainProduct(Node node) {
        return node.kind() == Kind.CONTRACT
                && node.dtype().isFloat()
                && !node.dtype().isHalf()
                && node.operand(0).dtype() == node.dtype();
    }

    private boolean isUsed(Node node, Fn fn, int times) {
        return node.is(fn) && uses(node) == times;
    }

    private int uses(Node node) {
        return uses.getOrDefault(node, 0);
    }
}
