package dev.weft.internal.schedule;

import dev.weft.internal.graph.Node;
import java.util.List;
import java.util.Map;

/**
 * A graph as launches and decisions, each after those whose values it reads. Each root of the graph ends in {@code new Value(root)}.
 *
 * @param refusals for each node that has users but was not fused into them, the reason
 */
public record Schedule(List<Work> work, Map<Node, Refusal> refusals) {}
