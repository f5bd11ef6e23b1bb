package dev.weft.internal.pass;

import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** A named function from graph to graph. It returns the very same graph if it has nothing to do. */
public record Pass(String name, UnaryOperator<IrGraph> function) {
    /** Applies a rule to the nodes that a test picks, and keeps the rest. */
    static IrGraph rewriteWhere(IrGraph graph, Predicate<Node> picked, GraphRewriter.Rule rule) {
        if (graph.nodes().stream().noneMatch(picked)) {
            return graph;
        }
        return GraphRewriter.rewrite(
                graph,
                (builder, node, operands) ->
                        picked.test(node) ? rule.rewrite(builder, node, operands) : builder.add(node.op(), operands));
    }
}
