package dev.weft.onnx.internal;

import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.TemplateRecipe;
import dev.weft.internal.graph.TensorType;
import dev.weft.onnx.internal.model.Attribute;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.OnnxNode;
import dev.weft.onnx.internal.model.Weight;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** Describes a template's graph as the plain data that a {@code .weft} file holds. {@link RecipeReader} undoes it. */
final class RecipeWriter {
    static final String FORMAT = "onnx";
    static final String SETTLED = "settled";

    private final Map<Weight, String> keys = new HashMap<>();
    private final Map<String, Op.Constant> tensors = new LinkedHashMap<>();

    private RecipeWriter() {}

    /** Describes a graph, and whether its required inputs are known to decide nothing. */
    static TemplateRecipe write(OnnxGraph graph, boolean settled) {
        RecipeWriter writer = new RecipeWriter();
        Map<String, Object> description = writer.graph(graph);
        if (settled) {
            description.put(SETTLED, 1L);
        }
        return new TemplateRecipe(FORMAT, description, writer.tensors);
    }

    private Map<String, Object> graph(OnnxGraph graph) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put(
                "inputs",
                graph.inputs().entrySet().stream().map(RecipeWriter::input).toList());
        fields.put("parameters", graph.parameters());
        fields.put("outputs", graph.outputs());
        fields.put("initialisers", mapValues(graph.initialisers(), this::key));
        fields.put("nodes", graph.nodes().stream().map(this::node).toList());
        return fields;
    }

    private static Map<String, Object> input(Map.Entry<String, TensorType> input) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("name", input.getKey());
        fields.put("type", input.getValue().dtype().toString());
        fields.put(
                "shape",
                input.getValue().shape().stream()
                        .<Object>map(size -> size.isConstant() ? (Object) size.constant() : size.toString())
                        .toList());
        return fields;
    }

    private Map<String, Object> node(OnnxNode node) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("name", node.name());
        fields.put("operator", node.operator());
        fields.put("opset", (long) node.opset());
        fields.put("inputs", node.inputs());
        fields.put("outputs", node.outputs());
        fields.put("attributes", mapValues(node.attributes(), this::attribute));
        return fields;
    }

    private Map<String, Object> attribute(Attribute attribute) {
        if (attribute instanceof Attribute.Integers integers) {
            return Map.of("integers", integers.values());
        }
        if (attribute instanceof Attribute.Floats floats) {
            // As text, since JSON has no infinities.
            return Map.of(
                    "floats", floats.values().stream().map(String::valueOf).toList());
        }
        if (attribute instanceof Attribute.Texts texts) {
            return Map.of("texts", texts.values());
        }
        if (attribute instanceof Attribute.Text text) {
            return Map.of("text", text.value());
        }
        if (attribute instanceof Attribute.Tensor tensor) {
            return Map.of("tensor", key(tensor.weight()));
        }
        return attribute instanceof Attribute.Subgraph subgraph ? Map.of("graph", graph(subgraph.graph())) : Map.of();
    }

    private String key(Weight weight) {
        return keys.computeIfAbsent(weight, unseen -> {
            String key = "t" + tensors.size();
            tensors.put(key, weight.constant());
            return key;
        });
    }

    private static <T> Map<String, Object> mapValues(Map<String, T> map, Function<T, Object> describe) {
        Map<String, Object> described = new LinkedHashMap<>();
        map.forEach((name, value) -> described.put(name, describe.apply(value)));
        return described;
    }
}
