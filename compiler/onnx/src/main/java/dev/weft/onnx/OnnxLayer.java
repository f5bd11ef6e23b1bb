package dev.weft.onnx;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.nn.Layer;
import dev.weft.onnx.internal.Importer;
import dev.weft.onnx.internal.TunableModel;
import dev.weft.shape.Shape;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * An ONNX model as a layer. Each initialiser of floats is a parameter under its own name, and {@link dev.weft.nn.Lora}
 * can wrap the matrices of {@code MatMul} and {@code Gemm}, quantised ones included.
 *
 * <p>It starts out training every weight but single numbers, running statistics, the scales of a resize and whatever is
 * quantised. {@link #freeze} and {@link #unfreeze} change that.
 */
public final class OnnxLayer extends Layer {
    private final TunableModel model;

    private OnnxLayer(TunableModel model) {
        this.model = model;
        model.parameters().forEach(this::parameter);
        if (!model.learned().isEmpty()) {
            unfreeze(model.learned()::contains);
        }
    }

    /** Loads a model file, as {@link Onnx#load(Path)} does. */
    public static OnnxLayer of(Path file) throws IOException {
        return of(file, OnnxOptions.defaults());
    }

    /** As {@link #of(Path)}, with other outputs or dimensions. An earlier output leaves out the model's own head. */
    public static OnnxLayer of(Path file, OnnxOptions options) throws IOException {
        return new OnnxLayer(Importer.readTunable(file, options.edits()));
    }

    /** Declares the model's inputs in a graph, as the file has them. */
    public Map<String, Tensor> inputs(Graph graph) {
        Map<String, Tensor> inputs = new LinkedHashMap<>();
        model.inputTypes()
                .forEach(
                        (name, type) -> inputs.put(name, graph.input(name, type.dtype(), Shape.ofSizes(type.shape()))));
        return inputs;
    }

    /** Records the model on a tensor for each of its inputs, and returns its outputs by name. */
    public Map<String, Tensor> forward(Map<String, Tensor> inputs) {
        return model.record(inputs);
    }
}
