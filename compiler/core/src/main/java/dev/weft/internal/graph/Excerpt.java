package dev.weft.internal.graph;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.origin.Origin;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Cuts a graph down to what its outputs need, so that a run neither asks for the rest's inputs nor fails on its account. */
public final class Excerpt {
    private Excerpt() {}

    /**
     * Returns the graph with no assignment, and with the guards and checks of the operations that are left.
     *
     * @param given inputs to keep even if nothing reads them, as they may carry a dimension
     */
    public static IrGraph of(IrGraph graph, Set<String> given) {
        IrGraph bare = SizeUses.withoutDeadSources(
                new IrGraph(List.of(), graph.outputs(), Map.of(), List.of(), List.of(), graph.sizeSources()));
        Set<Node> needed = new HashSet<>(bare.nodes());
        Set<Origin> operations = needed.stream().map(Node::origin).collect(Collectors.toSet());
        Set<String> sizes = bare.dimensions();
        sizes.addAll(bare.sizesFromData());
        return new IrGraph(
                Lists.filter(
                        graph.inputs(),
                        input -> needed.contains(input)
                                || given.contains(input.op(Op.Input.class).name())),
                graph.outputs(),
                Map.of(),
                Lists.filter(
                        graph.guards(),
                        guard -> (guard.origin() == Origin.UNKNOWN || operations.contains(guard.origin()))
                                && sizes.containsAll(guard.symbols())),
                Lists.filter(
                        graph.checks(),
                        check -> operations.contains(check.rule().origin())
                                && sizes.containsAll(check.bound().symbols())
                                && readsOnly(check.indices(), needed, sizes)),
                bare.sizeSources());
    }

    private static boolean readsOnly(Node value, Set<Node> needed, Set<String> sizes) {
        return Lists.all(
                IrGraph.ancestors(List.of(value)),
                node -> needed.contains(node)
                        || (node.kind() != Kind.INPUT
                                && !node.kind().isControl()
                                && sizes.containsAll(SizeUses.of(node.op()))));
    }
}
