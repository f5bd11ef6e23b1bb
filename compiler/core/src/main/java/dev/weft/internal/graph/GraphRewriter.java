package dev.weft.internal.graph;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.origin.Origin;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** Rebuilds a graph node by node in a fresh builder. Dead nodes fall away and equal ones merge. */
public final class GraphRewriter {
    /** Says what becomes of one node. */
    @FunctionalInterface
    public interface Rule {
        /**
         * Returns the node's replacement, made in {@code builder}; {@code builder.add(node.op(), operands)} keeps it.
         *
         * @param operands the replacements of the node's operands
         */
        Node rewrite(GraphBuilder builder, Node node, List<Node> operands);
    }

    public static final Rule KEEP = (builder, node, operands) -> builder.add(node.op(), operands);

    private GraphRewriter() {}

    public static IrGraph rewrite(IrGraph graph, Rule rule) {
        return rewriteInto(new GraphBuilder(), graph, rule);
    }

    /** As {@link #rewrite}, in an empty builder with which the caller goes on. */
    public static IrGraph rewriteInto(GraphBuilder builder, IrGraph graph, Rule rule) {
        UnaryOperator<Node> replacement = copy(builder, graph, new HashMap<>(), rule);
        return builder.build(replaceAll(replacement, graph.outputs()), replaceAll(replacement, graph.assignments()));
    }

    /**
     * Adds a graph's guards, nodes and checks to a builder, and returns what became of each node.
     *
     * @param replacements has those of the nodes that need no copy, and receives the others'
     */
    public static UnaryOperator<Node> copy(
            GraphBuilder builder, IrGraph graph, Map<Node, Node> replacements, Rule rule) {
        UnaryOperator<Node> replacement = node -> Objects.requireNonNull(replacements.get(node));
        graph.guards().forEach(builder.guards()::require);
        Origin around = builder.origin();
        for (Node node : graph.nodes()) {
            if (!replacements.containsKey(node)) {
                builder.setOrigin(node.origin());
                replacements.put(node, rule.rewrite(builder, node, Lists.map(node.operands(), replacement)));
            }
        }
        builder.setOrigin(around);
        graph.checks().forEach(check -> builder.keepCheck(check.on(replacement.apply(check.indices()), check.bound())));
        return replacement;
    }

    /**
     * As {@link #rewrite}, in bodies too. The rule does not see a {@link Control}, whose inputs and results follow any change in
     * the element types of its operands and outputs.
     */
    public static IrGraph rewriteDeep(IrGraph graph, Rule rule) {
        return rewrite(graph, deep(rule));
    }

    private static Rule deep(Rule rule) {
        return (builder, node, operands) -> node.op() instanceof Control control
                ? builder.add(rewriteBodies(control, operands, rule), operands)
                : rule.rewrite(builder, node, operands);
    }

    private static Control rewriteBodies(Control control, List<Node> operands, Rule rule) {
        List<IrGraph> bodies = Lists.map(control.bodies(), body -> {
            int skipped = operands.size() - body.inputs().size();
            return rewrite(
                    body,
                    (builder, node, inner) -> node.op() instanceof Op.Input input
                            ? builder.input(
                                    input.name(),
                                    operands.get(skipped + body.inputs().indexOf(node))
                                            .dtype(),
                                    node.shape())
                            : deep(rule).rewrite(builder, node, inner));
        });
        List<TensorType> types = new ArrayList<>();
        for (TensorType type : control.types()) {
            types.add(
                    new TensorType(bodies.get(0).outputNodes().get(types.size()).dtype(), type.shape()));
        }
        return control.with(bodies, types);
    }

    private static <K> Map<K, Node> replaceAll(UnaryOperator<Node> replacement, Map<K, Node> roots) {
        Map<K, Node> result = new LinkedHashMap<>(roots);
        result.replaceAll((key, node) -> replacement.apply(node));
        return result;
    }
}
