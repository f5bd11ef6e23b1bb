package dev.weft.onnx.internal;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.GraphTemplate;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.TemplateRecipe;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.model.Attribute;
import dev.weft.onnx.internal.model.ModelLimits;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.OnnxNode;
import dev.weft.onnx.internal.model.Weight;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Restores a template from what {@link RecipeWriter} made of it, trusting nothing. */
public final class RecipeReader implements TemplateRecipe.Reader {
    @Override
    public String format() {
        return RecipeWriter.FORMAT;
    }

    @Override
    public GraphTemplate read(TemplateRecipe recipe) {
        OnnxGraph graph = graph(recipe.description(), recipe.tensors(), 0);
        SupportCheck.require(graph, Set.of());
        return recipe.description().containsKey(RecipeWriter.SETTLED)
                ? OnnxTemplate.fallback(graph)
                : new OnnxTemplate(graph);
    }

    private static OnnxGraph graph(Map<?, ?> fields, Map<String, Op.Constant> tensors, int depth) {
        ModelLimits.require(depth, ModelLimits.NESTING, "levels of subgraphs");
        Map<String, TensorType> inputs = new LinkedHashMap<>();
        for (Map<?, ?> input : list(fields, "inputs", RecipeReader::object)) {
            List<Size> shape = list(input, "shape", RecipeReader::dimension);
            ModelLimits.require(shape.size(), ModelLimits.RANK, "axes");
            inputs.put(text(input.get("name")), new TensorType(DType.parse(text(input.get("type"))), shape));
        }
        return new OnnxGraph(
                inputs,
                list(fields, "parameters", RecipeReader::text),
                map(fields, "initialisers", key -> weight(key, tensors)),
                list(fields, "nodes", node -> node(object(node), tensors, depth)),
                list(fields, "outputs", RecipeReader::text));
    }

    private static OnnxNode node(Map<?, ?> fields, Map<String, Op.Constant> tensors, int depth) {
        long opset = integer(fields.get("opset"));
        return new OnnxNode(
                text(fields.get("name")),
                text(fields.get("operator")),
                (int) Math.max(0, Math.min(opset, Integer.MAX_VALUE)),
                list(fields, "inputs", RecipeReader::text),
                list(fields, "outputs", RecipeReader::text),
                map(fields, "attributes", attribute -> attribute(object(attribute), tensors, depth)));
    }

    private static Attribute attribute(Map<?, ?> fields, Map<String, Op.Constant> tensors, int depth) {
        return switch (fields.isEmpty() ? "" : text(fields.keySet().iterator().next())) {
            case "integers" -> new Attribute.Integers(list(fields, "integers", RecipeReader::integer));
            case "floats" -> new Attribute.Floats(list(fields, "floats", RecipeReader::real));
            case "texts" -> new Attribute.Texts(list(fields, "texts", RecipeReader::text));
            case "text" -> new Attribute.Text(text(fields.get("text")));
            case "tensor" -> new Attribute.Tensor(weight(fields.get("tensor"), tensors));
            case "graph" -> new Attribute.Subgraph(graph(object(fields.get("graph")), tensors, depth + 1));
            default -> new Attribute.Other();
        };
    }

    private static Weight weight(@Nullable Object key, Map<String, Op.Constant> tensors) {
        Op.Constant value = tensors.get(text(key));
        if (value == null) {
            throw damaged("the tensor '" + key + "'");
        }
        return new Weight(text(key), value);
    }

    private static Size dimension(@Nullable Object value) {
        if (value instanceof String name) {
            return Size.symbol(name);
        }
        if (integer(value) < 0) {
            throw damaged("a size");
        }
        return Size.of(integer(value));
    }

    private static <T> List<T> list(Map<?, ?> fields, String name, Function<Object, T> element) {
        if (fields.get(name) instanceof List<?> list) {
            return list.stream().map(element).toList();
        }
        throw damaged("the list '" + name + "'");
    }

    private static <T> Map<String, T> map(Map<?, ?> fields, String name, Function<Object, T> element) {
        Map<String, T> result = new LinkedHashMap<>();
        object(fields.get(name)).forEach((key, value) -> result.put(text(key), element.apply(value)));
        return result;
    }

    private static Map<?, ?> object(@Nullable Object value) {
        if (value instanceof Map<?, ?> map) {
            return map;
        }
        throw damaged("an object");
    }

    private static String text(@Nullable Object value) {
        if (value instanceof String text) {
            return text;
        }
        throw damaged("a string");
    }

    private static long integer(@Nullable Object value) {
        if (value instanceof Long integer) {
            return integer;
        }
        throw damaged("an integer");
    }

    private static float real(@Nullable Object value) {
        try {
            return Float.parseFloat(text(value));
        } catch (NumberFormatException e) {
            throw damaged("a number");
        }
    }

    private static InvalidInputException damaged(String expected) {
        return new InvalidInputException("the recorded ONNX graph is damaged: " + expected + " is missing");
    }
}
