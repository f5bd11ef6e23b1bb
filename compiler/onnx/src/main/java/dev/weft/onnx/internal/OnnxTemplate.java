package dev.weft.onnx.internal;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.TemplateRecipe;
import dev.weft.internal.graph.TensorType;
import dev.weft.onnx.internal.model.Limits;
import dev.weft.onnx.internal.model.OnnxGraph;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** A model that is lowered anew for each value of the inputs that decide its shapes. All graphs share the weights. */
final class OnnxTemplate implements TemplateRecipe.Source {
    private final OnnxGraph graph;
    private final Set<String> deciding;

    OnnxTemplate(OnnxGraph graph) {
        this.graph = graph;
        this.deciding = Collections.unmodifiableSet(DecidingInputs.of(graph));
    }

    @Override
    public Map<String, TensorType> inputTypes() {
        return Collections.unmodifiableMap(graph.inputs());
    }

    @Override
    public List<String> outputNames() {
        return graph.outputs().stream().distinct().toList();
    }

    @Override
    public Set<String> decidingInputs() {
        return deciding;
    }

    @Override
    public IrGraph specialise(Map<String, NdArray> values) {
        Map<String, NdArray> fixed = new HashMap<>();
        for (String name : deciding) {
            NdArray value = values.get(name);
            TensorType type = Objects.requireNonNull(graph.inputs().get(name));
            if (value == null || value.dtype() != type.dtype() || value.rank() != type.rank()) {
                throw new InvalidInputException(
                        "input '" + name + "' must be " + type + ", but is " + (value == null ? "missing" : value));
            }
            Limits.require(value.size(), Limits.STATIC_ELEMENTS, "elements in '" + name + "', which decides a shape");
            // The caller may go on to reuse its array.
            fixed.put(name, value.copy());
        }
        return GraphLowering.lower(graph, fixed);
    }

    @Override
    public TemplateRecipe recipe() {
        return RecipeWriter.write(graph);
    }
}
