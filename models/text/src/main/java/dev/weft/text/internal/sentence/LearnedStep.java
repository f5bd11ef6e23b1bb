package dev.weft.text.internal.sentence;

import static dev.weft.array.DType.F32;
import static dev.weft.shape.Axis.AXIS_1;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Tensor2;
import dev.weft.array.NdArray;
import dev.weft.shape.Dim;
import dev.weft.text.internal.encoder.EncoderParameters;
import dev.weft.text.internal.encoder.NamedActivation;
import dev.weft.text.internal.encoder.WeightScope;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.folder.ModelWeights;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;

/** A module with weights, a dense layer or a layer norm, compiled for batches of vectors. */
final class LearnedStep implements VectorStep {
    private static final String VECTORS = "vectors";
    private static final String MAPPED = "mapped";
    private static final double NORM_EPSILON = 1e-5;

    private interface Text {}

    private interface Feature {}

    private final Program program;
    private final int width;

    private LearnedStep(
            ModelWeights weights,
            int inputWidth,
            Device device,
            BiFunction<WeightScope, Tensor2<Text, Feature>, Tensor2<Text, Feature>> layer) {
        Graph graph = new Graph();
        Tensor2<Text, Feature> vectors = graph.input(VECTORS, F32, Dim.dynamic("texts"), Dim.of(inputWidth));
        Tensor2<Text, Feature> mapped = layer.apply(new WeightScope(graph, EncoderParameters.of(weights), ""), vectors);
        graph.output(MAPPED, mapped);
        this.program = graph.compile(device);
        this.width = (int) mapped.dim(AXIS_1).length();
    }

    static LearnedStep dense(Config config, ModelWeights weights, int inputWidth, Device device) {
        Dim<Feature> out = Dim.of(config.get("out_features").asCount());
        NamedActivation activation = NamedActivation.of(config.get("activation_function"), NamedActivation.TANH);
        boolean bias = config.get("bias").asBoolean(true);
        return new LearnedStep(weights, inputWidth, device, (module, x) -> {
            Tensor2<Text, Feature> y = activation.apply(module.at("linear").linear(x, out, bias));
            if (!config.get("use_residual").asBoolean(false)) {
                return y;
            }
            return y.add(inputWidth == out.length() ? x : module.at("residual").linear(x, out, false));
        });
    }

    static LearnedStep layerNorm(ModelWeights weights, int width, Device device) {
        return new LearnedStep(
                weights, width, device, (module, x) -> module.at("norm").layerNorm(x, NORM_EPSILON, true));
    }

    int width() {
        return width;
    }

    @Override
    public float[][] apply(float[][] vectors) {
        FloatBuffer joined = FloatBuffer.allocate(vectors.length * vectors[0].length);
        Arrays.stream(vectors).forEach(joined::put);
        NdArray input = NdArray.of(joined.array(), vectors.length, vectors[0].length);
        float[] values = (float[])
                Objects.requireNonNull(program.run(Map.of(VECTORS, input)).get(MAPPED))
                        .data();
        Arrays.setAll(vectors, row -> Arrays.copyOfRange(values, row * width, (row + 1) * width));
        return vectors;
    }

    @Override
    public void close() {
        program.close();
    }
}
