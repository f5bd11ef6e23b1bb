package dev.weft.onnx.internal;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.Weight;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * The changes that a user asks for in a model's interface.
 *
 * @param outputs the values to give in place of the model's outputs, if there are any
 * @param exposed values to give after the outputs
 * @param dimensions what each of these dynamic dimensions becomes
 */
public record ModelEdits(List<String> outputs, List<String> exposed, Map<String, Size> dimensions) {
    public static final ModelEdits NONE = new ModelEdits(List.of(), List.of(), Map.of());

    private static final int MOST_SUGGESTED = 10;

    /** Returns the main graph with its new outputs and dimensions. It still has the nodes that no output needs. */
    OnnxGraph applyTo(OnnxGraph graph) {
        if (equals(NONE)) {
            return graph;
        }
        Lists.concat(outputs, exposed).forEach(name -> requireValue(graph, name));
        Set<String> declared = ModelInputs.dimensionNames(graph);
        for (String name : dimensions.keySet()) {
            if (!declared.contains(name)) {
                throw new InvalidInputException("no input has the dynamic dimension '" + name + "'. The model has "
                        + (declared.isEmpty() ? "none" : declared) + ".");
            }
        }
        Map<String, TensorType> inputs = new LinkedHashMap<>(graph.inputs());
        inputs.replaceAll((name, type) -> new TensorType(
                type.dtype(),
                Lists.map(
                        type.shape(),
                        size -> size.asSymbol().map(dimensions::get).orElse(size))));
        List<String> chosen = outputs.isEmpty() ? graph.outputs() : outputs;
        return graph.withInterface(inputs, Lists.concat(chosen, Lists.filter(exposed, name -> !chosen.contains(name))));
    }

    /** Drops, from a graph that has only the nodes that it needs, the inputs that chosen outputs do without. */
    OnnxGraph withoutIdleInputs(OnnxGraph graph) {
        if (outputs.isEmpty()) {
            return graph;
        }
        Set<String> read = new HashSet<>(graph.reads());
        Map<String, TensorType> inputs = new LinkedHashMap<>(graph.inputs());
        inputs.keySet().retainAll(read);
        Map<String, Weight> initialisers = new LinkedHashMap<>(graph.initialisers());
        initialisers.keySet().retainAll(read);
        return graph.withInterface(inputs, graph.outputs()).withBody(initialisers, graph.nodes());
    }

    private static void requireValue(OnnxGraph graph, String name) {
        Set<String> values = graph.definedValues();
        if (values.contains(name)) {
            return;
        }
        String wanted = name.toLowerCase(Locale.ROOT);
        Set<String> suggested = new LinkedHashSet<>(graph.outputs());
        values.stream()
                .filter(value -> value.toLowerCase(Locale.ROOT).contains(wanted))
                .limit(MOST_SUGGESTED)
                .forEach(suggested::add);
        throw new InvalidInputException(
                "the model's main graph has no value '" + name + "' to give as an output. It has " + suggested + ".");
    }
}
