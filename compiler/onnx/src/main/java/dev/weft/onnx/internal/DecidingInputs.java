package dev.weft.onnx.internal;

import dev.weft.array.DType;
import dev.weft.internal.graph.TensorType;
import dev.weft.onnx.internal.model.ModelLimits;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.OnnxNode;
import dev.weft.onnx.internal.ops.Operators;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Finds the inputs whose values flow into an axis, or into a condition that may decide a rank. */
final class DecidingInputs {
    private static final int MOST_ELEMENTS = ModelLimits.RANK * 2;

    private final Set<String> needed = new HashSet<>();

    private DecidingInputs() {}

    /** Returns those that a program can specialise on, optional ones included, in the graph's order. */
    static Set<String> of(OnnxGraph graph) {
        DecidingInputs search = new DecidingInputs();
        search.walkBack(graph);
        Set<String> deciding = new LinkedHashSet<>();
        graph.inputs().forEach((name, type) -> {
            if (search.needed.contains(name) && isSmall(type)) {
                deciding.add(name);
            }
        });
        return deciding;
    }

    /** Tells whether an input is a setting rather than data. A vector of unknown length is taken for a list of axes. */
    private static boolean isSmall(TensorType type) {
        if (!type.isStatic()) {
            return type.rank() == 1 && type.dtype() == DType.I64;
        }
        return type.count().constant() <= MOST_ELEMENTS;
    }

    private void walkBack(OnnxGraph graph) {
        for (int i = graph.nodes().size() - 1; i >= 0; i--) {
            OnnxNode node = graph.nodes().get(i);
            boolean resultNeeded = node.outputs().stream().anyMatch(needed::contains);
            for (OnnxGraph subgraph : node.subgraphs()) {
                needed.addAll(resultNeeded ? subgraph.outputs() : List.of());
                walkBack(subgraph);
                if (resultNeeded || !Collections.disjoint(needed, subgraph.parameters())) {
                    needed.addAll(node.inputs());
                }
                if (!Collections.disjoint(needed, subgraph.parameters()) && needed.addAll(subgraph.outputs())) {
                    // Whatever one round gives may reach an axis in the next.
                    walkBack(subgraph);
                }
            }
            Operators.find(node.operator()).ifPresent(operator -> {
                for (int position = 0; position < node.inputs().size(); position++) {
                    if (operator.needsAtCompileTime(position) || (resultNeeded && operator.readsValueOf(position))) {
                        needed.add(node.inputs().get(position));
                    }
                }
            });
            needed.remove("");
        }
    }
}
