package dev.weft.conformance.training;

import static dev.weft.array.DType.F16;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.F64;
import static dev.weft.array.DType.I32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.AttentionOptions;
import dev.weft.ConvOptions;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.Tensor3;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.reference.Interpreter;
import dev.weft.io.WeftFile;
import dev.weft.nn.BatchNorm;
import dev.weft.nn.Conv;
import dev.weft.nn.Dropout;
import dev.weft.nn.Embedding;
import dev.weft.nn.GRU;
import dev.weft.nn.Initializer;
import dev.weft.nn.Layer;
import dev.weft.nn.LayerNorm;
import dev.weft.nn.Linear;
import dev.weft.nn.Mode;
import dev.weft.nn.MultiHeadAttention;
import dev.weft.nn.RecurrentOptions;
import dev.weft.optim.Adam;
import dev.weft.optim.Sgd;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the comparisons with PyTorch do not reach: types, initial values, export and mistakes. */
class LayersTest {
    private final Initializer init = Initializer.seeded(1);
    private final Graph g = new Graph();

    @Test
    void typedLayersKeepTheirAxes() {
        interface Batch {}
        interface Word {}
        interface Model {}
        interface Label {}
        Dim<Batch> batch = Dim.dynamic("batch");
        Dim<Word> words = Dim.of("words", 5);
        Dim<Model> width = Dim.of("model", 8);
        Dim<Label> labels = Dim.of("labels", 3);

        Tensor3<Batch, Word, Model> x = new Embedding<>(20, width, init).forward(g.input("ids", I32, batch, words));
        x = new MultiHeadAttention(8, 2, init).forward(new LayerNorm(8, init).forward(x), AttentionOptions.defaults());
        Tensor3<Batch, Word, Label> logits = new Linear<>(width, labels, init).forward(x);
        assertThat(logits.shape()).isEqualTo(Shape.of(batch, words, labels));

        Conv<Word, Label> conv = new Conv<>(words, labels, Shape.of(3), ConvOptions.defaults(), true, init);
        Tensor3<Batch, Label, Model> convolved = conv.forward(x);
        assertThat(convolved.shape().dim(2).length()).isEqualTo(6);
    }

    @Test
    void initialisersHaveTheirVariances() {
        long[] shape = {60, 20, 5, 5};
        assertThat(meanSquare(init.xavierUniform(shape))).isCloseTo(2.0 / 2000, within(5e-5));
        assertThat(meanSquare(init.xavierNormal(shape))).isCloseTo(2.0 / 2000, within(5e-5));
        assertThat(meanSquare(init.kaimingUniform(shape))).isCloseTo(2.0 / 500, within(2e-4));
        assertThat(meanSquare(init.kaimingNormal(shape))).isCloseTo(2.0 / 500, within(2e-4));
        assertThat(meanSquare(new Linear<>(300, 100, init).snapshot().get("weight")))
                .isCloseTo(1.0 / 900, within(5e-5));
        assertThat(Initializer.seeded(3).normal(1, 9))
                .isEqualTo(Initializer.seeded(3).normal(1, 9));
    }

    @Test
    void aSharedLayerIsTrainedOnceAndSavedUnderEachName() {
        Linear<?, ?> shared = new Linear<>(Dim.of(2), Dim.of(2), false, init);
        Layer model = new Layer() {
            {
                child("first", shared);
                child("second", shared);
            }
        };
        assertThat(model.parameters()).containsOnlyKeys("first.weight");
        assertThat(model.states()).containsOnlyKeys("first.weight", "second.weight");
    }

    @Test
    void aRecurrentLayerIgnoresPaddingAndRefusesBadLengths() {
        GRU gru = new GRU(1, 2, RecurrentOptions.defaults().bidirectional(), init);
        Tensor x = g.input("x", F32, Shape.of(Dim.of(1), Dim.dynamic("steps"), Dim.of(1)));
        g.output(
                "y", gru.forward(x.cast(DType.BF16), g.input("lengths", I32, 1)).hidden());
        assertThatThrownBy(() -> gru.forward(new Graph().input("wide", F32, 1, 4, 3)))
                .hasMessageContainingAll("GRU", "[batch, steps, 1]");
        try (Program program = g.compile()) {
            NdArray two = NdArray.of(new int[] {2}, 1);
            NdArray padded = NdArray.of(new float[] {1, 2, Float.NaN}, 1, 3, 1);
            assertThat(program.run(Map.of("x", padded, "lengths", two)))
                    .isEqualTo(program.run(Map.of("x", NdArray.of(new float[] {1, 2}, 1, 2, 1), "lengths", two)));
            assertThatThrownBy(() -> program.run(Map.of("x", padded, "lengths", NdArray.of(new int[] {4}, 1))))
                    .hasMessageContainingAll("GRU's lengths", "4");
        }
    }

    @Test
    void dropoutDoesNothingInEvaluation() {
        Tensor x = g.input("x", F32, 4);
        assertThat(new Dropout(0.5).forward(x, Mode.EVALUATION)).isSameAs(x);
    }

    @Test
    void aBatchOfOneValueLeavesTheRunningStatistics() {
        BatchNorm norm = new BatchNorm(1, init);
        g.output("y", norm.forward(g.input("x", F32, Shape.of(Dim.dynamic("batch"), Dim.of(1))), Mode.TRAINING));
        g.compile().run(Map.of("x", NdArray.of(new float[] {3}, 1, 1)));
        assertThat(norm.snapshot().get("running_var").toFloatArray()).containsExactly(1);
    }

    @Test
    void anExportHoldsTheWeightsOfItsMoment(@TempDir Path folder) throws IOException {
        Linear<?, ?> layer = new Linear<>(2, 1, init);
        layer.load(Map.of("weight", NdArray.of(new float[] {2, 3}, 1, 2), "bias", NdArray.of(new float[] {1}, 1)));
        g.output("y", layer.forward(g.input("x", F32, 2)));
        Graph frozen = g.freeze();
        layer.load(new Linear<>(2, 1, init).snapshot());
        WeftFile.write(folder.resolve("model.weft"), frozen);

        IrGraph loaded = (IrGraph) WeftFile.read(folder.resolve("model.weft")).source();
        assertThat(loaded.nodes()).noneMatch(node -> node.kind() == Kind.STATE);
        Map<String, NdArray> inputs = Map.of("x", NdArray.of(new float[] {10, 100}, 2));
        assertThat(Interpreter.run(loaded, inputs).get("y").toFloatArray()).containsExactly(321);
    }

    @Test
    void mistakesAreNamed() {
        Models.Perceptron model = new Models.Perceptron(init);
        Tensor x = g.input("x", F32, 2, 4);
        refuses(() -> model.logits(x.cast(F64), Mode.TRAINING), "Cast it to f32");
        refuses(() -> model.load(Map.of("weight", init.zeros(3, 4))), "Unexpected: [weight]");
        refuses(() -> new LayerNorm(1, init).forward(x), "does not end in [1]");
        refuses(() -> new BatchNorm(4, init).forward(x.slice(0, 0, 1), Mode.TRAINING), "two values or more");
        refuses(() -> new MultiHeadAttention(8, 3, init), "do not divide");
        refuses(() -> new Sgd(0.1).nesterov().build(model.parameters()), "needs a momentum");
        refuses(() -> new Adam(Double.NaN), "learning rate");
        refuses(() -> new Adam(0.1).betas(0.9, 1), "second beta");
        refuses(() -> new Sgd(0.1).build(Map.of("w", State.of("w", NdArray.zeros(F16, 2)))), "keep it in f32");
        refuses(() -> new Sgd(0.1).build(model.parameters()).minimize(x.sum()), "cannot train 'layer.bias'");
        refuses(
                () -> new Sgd(0.1).build(model.parameters()).apply(Map.of("layer.bias", x, "layer.weight", x)),
                "its gradient");
    }

    private static void refuses(Runnable mistake, String message) {
        assertThatThrownBy(mistake::run)
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message);
    }

    private static double meanSquare(NdArray values) {
        return Arrays.stream(values.toDoubleArray())
                .map(value -> value * value)
                .average()
                .orElseThrow();
    }
}
