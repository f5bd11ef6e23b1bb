package dev.weft.onnx.internal;

import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.collect.Lists;
import dev.weft.onnx.internal.model.ModelLimits;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.OnnxNode;
import dev.weft.onnx.internal.ops.Operators;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Names at once everything in a graph that Weft lacks. */
final class SupportCheck {
    private static final int MOST_LISTED = 100;

    /** The first opset that is read, for operators whose earliest form differs and is written by no current tool. */
    private static final Map<String, Integer> OLDEST_OPSET =
            Map.of("Cast", 6, "GlobalLpPool", 2, "LpPool", 2, "Pad", 2, "Split", 2, "Tile", 6, "Upsample", 7);

    private SupportCheck() {}

    /** Throws if the graph is sure to meet something unsupported. A branch that is never taken may hold anything. */
    static void require(OnnxGraph graph, Set<String> unsupportedTypes) {
        if (unsupportedTypes.isEmpty() && isCovered(graph)) {
            return;
        }
        Map<String, String> lacking = new TreeMap<>();
        collect(graph, lacking);
        List<String> parts = new ArrayList<>();
        if (!lacking.isEmpty()) {
            parts.add((lacking.size() == 1 ? "unsupported operator: " : "unsupported operators: ")
                    + lacking.keySet().stream().limit(MOST_LISTED).collect(Collectors.joining(", "))
                    + (lacking.size() > MOST_LISTED ? " and " + (lacking.size() - MOST_LISTED) + " more" : ""));
        }
        if (!unsupportedTypes.isEmpty()) {
            parts.add("unsupported: " + String.join(", ", unsupportedTypes));
        }
        throw new UnsupportedModelException(
                String.join("; ", parts) + ". See docs/onnx.md for what Weft imports.",
                lacking.values().stream().distinct().sorted().toList(),
                null);
    }

    private static boolean isCovered(OnnxGraph graph) {
        return Lists.all(
                graph.nodes(),
                node -> lack(node).isEmpty()
                        && (node.operator().equals("If") || Lists.all(node.subgraphs(), SupportCheck::isCovered)));
    }

    /** Maps the description of each lack to its operator. */
    private static void collect(OnnxGraph graph, Map<String, String> lacking) {
        for (OnnxNode node : graph.nodes()) {
            lack(node).ifPresent(description -> lacking.put(description, node.operator()));
            node.subgraphs().forEach(subgraph -> collect(subgraph, lacking));
        }
    }

    private static Optional<String> lack(OnnxNode node) {
        String name = node.operator();
        if (Operators.find(name).isEmpty()) {
            return Optional.of(name);
        }
        Optional<String> part = Operators.find(name).flatMap(operator -> operator.lack(node));
        if (part.isPresent() || !Operators.isStandard(name)) {
            return part.map(lacking -> name + " with " + lacking);
        }
        if (node.opset() == 0) {
            throw new InvalidInputException("the model names no version of ONNX's operator set. Is it truncated?");
        }
        if (node.opset() > ModelLimits.NEWEST_OPSET || node.opset() < OLDEST_OPSET.getOrDefault(name, 1)) {
            return Optional.of(name + " of opset " + node.opset());
        }
        return Optional.empty();
    }
}
