package dev.weft.internal.plan;

import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.pass.ExactCasts;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A graph whose index checks have been made cheap. Indices that are an input or a constant are scanned on the host,
 * which adds no kernel. Any others are reduced to their least and greatest, which are all that a run reads back.
 *
 * @param graph has only those extremes as its checks
 */
record CheckedGraph(IrGraph graph, List<Demand> demands) {
    /** Asks that an input, a constant or one extreme be in range, unless the operation uses no indices at all.
     * Only the host can scan more than one value.
     */
    record Demand(IndexCheck check, Size count, boolean onHost) {
        Node values() {
            return check.indices();
        }

        Demand on(Node others) {
            return new Demand(check.on(others, check.bound()), count, onHost);
        }
    }

    static CheckedGraph of(IrGraph graph, boolean inputsOnHost) {
        Set<String> late = graph.sizesFromData();
        Map<List<Object>, Demand> distinct = new LinkedHashMap<>();
        for (IndexCheck check : graph.checks()) {
            Size count = withoutStaticFactor(check.indices().type().count());
            Node source = sameValues(check.indices());
            if (!count.is(0) && !isProvablyInRange(source, check)) {
                // Inputs are scanned before a run begins, when sizes from data are still unknown.
                boolean early = Collections.disjoint(count.symbols(), late)
                        && Collections.disjoint(check.bound().symbols(), late);
                boolean onHost =
                        source.kind() == Kind.CONSTANT || (source.kind() == Kind.INPUT && inputsOnHost && early);
                distinct.putIfAbsent(
                        List.of(source, count, check.bound(), check.rule().fromEnd()),
                        new Demand(check, count, onHost).on(source));
            }
        }
        List<Demand> demands = List.copyOf(distinct.values());
        return demands.stream().allMatch(Demand::onHost)
                ? new CheckedGraph(withChecks(graph, List.of()), demands)
                : reduceComputed(graph, demands);
    }

    /** Only whether a count is zero matters, so a broadcast must not make one check into two. */
    private static Size withoutStaticFactor(Size count) {
        return count.terms().size() == 1 ? count.floorDiv(count.terms().get(0).coefficient()) : count;
    }

    private static CheckedGraph reduceComputed(IrGraph graph, List<Demand> demands) {
        Map<Node, List<Demand>> byNode = demands.stream().collect(Collectors.groupingBy(Demand::values));
        List<Demand> reduced = new ArrayList<>();
        IrGraph copy = GraphRewriter.rewrite(withChecks(graph, demands), (builder, node, operands) -> {
            Node same = builder.add(node.op(), operands);
            for (Demand demand : byNode.getOrDefault(node, List.of())) {
                for (Node values : demand.onHost() ? List.of(same) : extremes(builder, same)) {
                    reduced.add(demand.on(values));
                }
            }
            return same;
        });
        List<Demand> computed =
                reduced.stream().filter(demand -> !demand.onHost()).toList();
        return new CheckedGraph(withChecks(copy, computed), reduced);
    }

    private static List<Node> extremes(GraphBuilder builder, Node indices) {
        List<Integer> axes = GraphBuilder.allAxes(indices);
        return indices.type().count().is(1)
                ? List.of(indices)
                : List.of(builder.reduce(Combiner.MIN, indices, axes), builder.reduce(Combiner.MAX, indices, axes));
    }

    private static IrGraph withChecks(IrGraph graph, List<Demand> demands) {
        return graph.withChecks(demands.stream().map(Demand::check).toList());
    }

    /** Looks through the operations that, unless their result is empty, keep the set of values. */
    private static Node sameValues(Node indices) {
        Node node = indices;
        while (keepsValues(node)) {
            node = node.operand(0);
        }
        return node;
    }

    private static boolean keepsValues(Node node) {
        return switch (node.kind()) {
            case RESHAPE, PERMUTE, EXPAND -> true;
            case CAST ->
                node.operand(0).dtype().isInteger()
                        && ExactCasts.keepsEveryValue(node.operand(0).dtype(), node.dtype());
            default -> false;
        };
    }

    private static Node selectedFrom(Node indices) {
        Node node = indices;
        while (node.kind().isPureView() || keepsValues(node)) {
            node = node.operand(0);
        }
        return node;
    }

    /**
     * Recognises any selection from a range or a constant that is in range as a whole, as position tables are, and a clamp
     * between two such constants.
     */
    private static boolean isProvablyInRange(Node indices, IndexCheck check) {
        Node node = selectedFrom(indices);
        if (isLimited(node, Fn.MIN, check)) {
            return isLimited(selectedFrom(node.operand(0)), Fn.MAX, check);
        }
        Size bound = check.bound();
        if (node.op() instanceof Op.Constant constant) {
            return bound.isConstant() && check.rule().firstOutOfRange(constant.value(), bound.constant()) < 0;
        }
        return node.op() instanceof Op.Iota iota && iota.length().isAtMost(bound);
    }

    private static boolean isLimited(Node node, Fn fn, IndexCheck check) {
        return node.op() instanceof Op.Apply apply
                && apply.fn() == fn
                && selectedFrom(node.operand(1)).kind() == Kind.CONSTANT
                && isProvablyInRange(node.operand(1), check);
    }
}
