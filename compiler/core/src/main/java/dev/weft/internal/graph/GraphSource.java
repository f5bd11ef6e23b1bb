package dev.weft.internal.graph;

import java.util.Map;
import java.util.Optional;

/**
 * What a program is compiled from: one graph, a template that gives a graph per value of some small inputs, or either
 * of them with text at its edge.
 */
public sealed interface GraphSource permits IrGraph, GraphTemplate, HostedGraph {
    /** Returns every input that a run must give, in order. */
    Map<String, TensorType> inputTypes();

    /** Returns the graph or template that a device runs. */
    default GraphSource numeric() {
        return this;
    }

    /** Returns what gives a graph for any valid run: a template itself, or a graph's fallback if it needs one. */
    default Optional<GraphTemplate> asTemplate() {
        return numeric() instanceof IrGraph graph ? graph.fallback() : Optional.of((GraphTemplate) numeric());
    }
}
