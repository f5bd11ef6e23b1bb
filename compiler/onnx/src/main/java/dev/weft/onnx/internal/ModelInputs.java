package dev.weft.onnx.internal;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.Weight;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;

/** Declares a model's inputs anew, as a run or a call gives them. An input that is also an initialiser is optional. */
final class ModelInputs {
    private ModelInputs() {}

    static Map<String, TensorType> required(OnnxGraph graph) {
        Map<String, TensorType> required = new LinkedHashMap<>(graph.inputs());
        required.keySet().removeIf(graph.initialisers()::containsKey);
        return required;
    }

    static Map<String, TensorType> optional(OnnxGraph graph) {
        Map<String, TensorType> optional = new LinkedHashMap<>(graph.inputs());
        optional.keySet().retainAll(graph.initialisers().keySet());
        return optional;
    }

    /** Axes keep the name that they share as long as they have one length. Each other length gets a name of its own. */
    static OnnxGraph forRun(OnnxGraph graph, Map<String, NdArray> arrays) {
        Map<String, TensorType> given = new HashMap<>();
        graph.inputs().keySet().forEach(name -> {
            NdArray array = arrays.get(name);
            if (array != null) {
                given.put(name, TensorType.of(array));
            }
        });
        Set<String> taken = dimensionNames(graph);
        Map<Size, Map<Size, Size>> byLength = new HashMap<>();
        return redeclared(graph, given, (declared, length) -> {
            Map<Size, Size> names =
                    byLength.computeIfAbsent(declared, unseen -> new HashMap<>(Map.of(length, declared)));
            return names.computeIfAbsent(length, other -> fresh(declared, taken));
        });
    }

    /** Each dynamic axis takes the size that the caller has for it. */
    static OnnxGraph forCall(OnnxGraph graph, Map<String, TensorType> arguments) {
        return redeclared(graph, arguments, (declared, length) -> length);
    }

    /** No two dynamic axes share a name. */
    static OnnxGraph unrelated(OnnxGraph graph) {
        Set<String> taken = dimensionNames(graph);
        return redeclared(graph, required(graph), (declared, length) -> fresh(declared, taken));
    }

    /** Replaces each dynamic size by a function of it and the given one. An input of another rank stays as it is. */
    private static OnnxGraph redeclared(OnnxGraph graph, Map<String, TensorType> given, BinaryOperator<Size> size) {
        Map<String, TensorType> inputs = new LinkedHashMap<>();
        graph.inputs().forEach((name, declared) -> {
            TensorType actual = given.get(name);
            List<Size> shape = new ArrayList<>(declared.shape());
            for (int axis = 0; actual != null && actual.rank() == shape.size() && axis < shape.size(); axis++) {
                if (!shape.get(axis).isConstant()) {
                    shape.set(axis, size.apply(shape.get(axis), actual.shape().get(axis)));
                }
            }
            inputs.put(name, new TensorType(declared.dtype(), shape));
        });
        Map<String, Weight> initialisers = new LinkedHashMap<>(graph.initialisers());
        initialisers.keySet().removeIf(name -> given.containsKey(name) && inputs.containsKey(name));
        return new OnnxGraph(inputs, graph.parameters(), initialisers, graph.nodes(), graph.outputs());
    }

    static Set<String> dimensionNames(OnnxGraph graph) {
        Set<String> names = new LinkedHashSet<>();
        graph.inputs().values().forEach(type -> type.shape().forEach(size -> names.addAll(size.symbols())));
        return names;
    }

    private static Size fresh(Size declared, Set<String> taken) {
        String name = declared.toString();
        while (!taken.add(name)) {
            name += "'";
        }
        return Size.symbol(name);
    }
}
