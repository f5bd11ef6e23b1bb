package dev.weft.internal.graph;

import dev.weft.internal.origin.Origin;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** What a builder gathers beside nodes, for the graph itself or for the body that it is recording. */
final class Scope {
    final Guards guards;
    final Map<IndexCheck, IndexCheck> checks = new LinkedHashMap<>();
    final List<Node> sizeSources = new ArrayList<>();
    final Map<Node, List<Size>> sizesRead = new HashMap<>();

    /** The number of the present round in each loop around this scope, outermost first. */
    final List<Node> rounds = new ArrayList<>();

    Scope(Supplier<Origin> origin) {
        guards = new Guards(origin);
    }

    IrGraph graph(List<Node> inputs, Map<String, Node> outputs, Map<StateVariable, Node> assignments) {
        return SizeUses.withoutDeadSources(
                new IrGraph(inputs, outputs, assignments, guards.toList(), List.copyOf(checks.values()), sizeSources));
    }
}
