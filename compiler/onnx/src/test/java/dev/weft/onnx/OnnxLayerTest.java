package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.nn.Initializer;
import dev.weft.nn.Lora;
import dev.weft.nn.LoraAdapter;
import dev.weft.nn.Mode;
import dev.weft.optim.Adam;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OnnxLayerTest {
    private static final Map<String, NdArray> BATCH =
            Map.of("x", Initializer.seeded(0).normal(1, 3, 32));

    @TempDir
    Path folder;

    @Test
    void trainsWhatLooksLearnedAndAnyOtherWhenAsked() throws IOException {
        OnnxLayer model = OnnxLayer.of(write("""
                drawn w f32[32,4] -1 1; drawn gain f32[4] 1 2; drawn shift f32[4] 0 1; drawn mean f32[4] 0 1
                drawn var f32[4] 1 2; const half f32[] .5
                h = MatMul(x,w); n = BatchNormalization(h,gain,shift,mean,var); y = Mul(n,half)"""));
        assertThat(model.names()).containsExactlyInAnyOrder("w", "gain", "shift", "mean", "var", "half");
        assertThat(model.parameters()).containsOnlyKeys("w", "gain", "shift");

        model.freeze(name -> true);
        model.unfreeze("half"::equals);
        train(model);
        assertThat(model.snapshot().get("half").getDouble(0)).isCloseTo(0.45, within(0.01));
    }

    @Test
    void aModuleThatLoraTrainsWholeKeepsItsStatistics() throws IOException {
        OnnxLayer model = OnnxLayer.of(write("""
                drawn fc.weight f32[4,32] -1 1; drawn bn.gain f32[4] 1 2; drawn bn.shift f32[4] 0 1
                drawn bn.mean f32[4] 0 1; drawn bn.var f32[4] 1 2
                h = Gemm(x,fc.weight) transB=1; y = BatchNormalization(h,bn.gain,bn.shift,bn.mean,bn.var)"""));
        new Lora(2).alsoTrain("bn").applyTo(model, Initializer.seeded(1));

        assertThat(model.parameters()).containsOnlyKeys("fc.lora_A.weight", "fc.lora_B.weight", "bn.gain", "bn.shift");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "drawn w f32[32,4] -1 1; drawn fc.bias f32[4] 0 1; h = MatMul(x,w); y = Add(fc.bias,h)",
                "drawn fc.weight f32[4,32] -1 1; y = Gemm(x,fc.weight) transB=1 alpha=.5",
                "drawn fc.weight f16[4,32] -1 1; t = Transpose(fc.weight); n = Cast(x) to=10; h = MatMul(n,t); y = Cast(h) to=1",
                "drawn q i8[32,4] -99 99; const s f32[] .01; drawn fc.bias f32[4] 0 1; w = DequantizeLinear(q,s);"
                        + " h = MatMul(x,w); y = Add(h,fc.bias)",
                "drawn q u8[4,1,16] 0 255; drawn s f32[4,1] -.1 .1; drawn fc.bias f32[4] 0 1;"
                        + " y = ms.MatMulNBits(x,q,s,_,_,fc.bias) K=32 N=4 bits=4 block_size=32"
            })
    void loraWrapsAProductHoweverItsMatrixIsStored(String statements) throws IOException {
        Path file = write(statements);
        float[] original = Onnx.load(file).compile().run(BATCH).get("y").toFloatArray();
        OnnxLayer model = OnnxLayer.of(file);
        LoraAdapter adapter = new Lora(2).alpha(8).targets("fc").applyTo(model, Initializer.seeded(1));
        assertThat(model.parameters()).containsOnlyKeys("fc.lora_A.weight", "fc.lora_B.weight");
        assertThat(predict(model)).containsExactly(original, within(1e-5f));

        train(model);
        float[] tuned = predict(model);
        assertThat(squares(tuned)).isLessThan(0.95 * squares(original));
        adapter.merge();
        assertThat(predict(model)).containsExactly(tuned, within(statements.contains("f16") ? 1e-2f : 1e-5f));
    }

    @Test
    void anAdaptersDropoutAppliesInTrainingAlone() throws IOException {
        OnnxLayer model = OnnxLayer.of(
                write("const fc.weight f32[1,32] " + "0 ".repeat(32).trim() + "; y = Gemm(x,fc.weight) transB=1"));
        new Lora(1).dropout(0.25).applyTo(model, Initializer.seeded(1));
        model.parameters()
                .values()
                .forEach(factor ->
                        factor.set(Initializer.seeded(0).ones(factor.snapshot().shape())));
        Graph g = new Graph();
        Map<String, Tensor> inputs = model.inputs(g);
        g.output(
                "dropped",
                Lora.recordIn(Mode.TRAINING, () -> model.forward(inputs)).get("y"));
        g.output("whole", model.forward(inputs).get("y"));
        Map<String, NdArray> sums =
                g.compile().run(Map.of("x", Initializer.seeded(0).ones(500, 32)));

        assertThat(sums.get("whole").toFloatArray()).containsOnly(32);
        double[] dropped = sums.get("dropped").toDoubleArray();
        assertThat(Arrays.stream(dropped).average().orElseThrow()).isCloseTo(32, within(0.6));
        assertThat(Arrays.stream(dropped)
                        .map(sum -> (sum - 32) * (sum - 32))
                        .average()
                        .orElseThrow())
                .isCloseTo(32 * 0.25 / 0.75, within(2.5));
    }

    private Path write(String statements) throws IOException {
        return Files.write(
                folder.resolve("model.onnx"), ModelText.model(21, "in x f32[n,32]; " + statements + "; out y"));
    }

    private static void train(OnnxLayer model) {
        Graph g = new Graph();
        Tensor y = model.forward(model.inputs(g)).get("y");
        new Adam(0.01).build(model.parameters()).minimize(y.square().mean());
        Program step = g.compile();
        for (int i = 0; i < 5; i++) {
            step.run(BATCH);
        }
    }

    private static float[] predict(OnnxLayer model) {
        Graph g = new Graph();
        g.output("y", model.forward(model.inputs(g)).get("y"));
        return g.compile().run(BATCH).get("y").toFloatArray();
    }

    private static double squares(float[] values) {
        double sum = 0;
        for (float value : values) {
            sum += value * value;
        }
        return sum;
    }
}
