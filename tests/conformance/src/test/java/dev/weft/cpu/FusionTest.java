package dev.weft.cpu;

import static dev.weft.array.DType.F32;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ConvOptions;
import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.LaunchProfile;
import dev.weft.PoolOptions;
import dev.weft.Program;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.conformance.random.GraphTrial;
import dev.weft.cpu.internal.CpuBackend;
import dev.weft.cpu.internal.CpuOptions;
import dev.weft.cpu.internal.step.Tiering;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.kernel.Kernel;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Graphs written out from primitives give the kernels that a person would write, and the right values. */
class FusionTest {
    private static final long WIDTH = 45;

    private final Graph g = new Graph();
    private final Tensor x = rows("x");

    @Test
    void aChainOfThirtyMapsWithBroadcastsAndATranspose() {
        Dim<?> rows = x.dim(0);
        Tensor transposed = g.input("t", F32, Shape.of(Dim.of(WIDTH), rows)).transpose();
        Tensor perColumn = g.input("c", F32, WIDTH);
        Tensor perRow = g.input("r", F32, Shape.of(rows, Dim.of(1)));
        Tensor y = x;
        for (int round = 0; round < 5; round++) {
            y = y.mul(perColumn).add(transposed).tanh().sub(perRow).maximum(y).mul(0.5);
        }
        assertKernels(y, Kernel.Shape.POINTWISE);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void softmax(int axis) {
        Tensor exp = x.sub(x.max(axis, true)).exp();
        assertKernels(exp.div(exp.sum(axis, true)), Kernel.Shape.ROW);
    }

    @Test
    void residualAddAndLayerNormThatAlsoOutputsTheSum() {
        Tensor sum = x.add(rows("residual"));
        Tensor centred = sum.sub(sum.sum(1, true).div(WIDTH));
        Tensor deviation =
                centred.mul(centred).sum(1, true).div(WIDTH).add(1e-5).sqrt();
        g.output("sum", sum);
        assertKernels(
                centred.div(deviation).mul(g.input("gain", F32, WIDTH)).add(g.input("bias", F32, WIDTH)),
                Kernel.Shape.ROW);
    }

    @Test
    void groupNormThroughReshapes() {
        Tensor groups = g.input("image", F32, 2, 6, 5, 7).reshape(2, 3, 70);
        Tensor centred = groups.sub(groups.mean(2, true));
        Tensor normal = centred.div(centred.mul(centred).mean(2, true).add(1e-5).sqrt());
        assertKernels(normal.reshape(2, 6, 5, 7).mul(g.input("gain", F32, 6, 1, 1)), Kernel.Shape.ROW);
    }

    @Test
    void matmulBiasAndGelu() {
        Tensor h = x.matmul(g.input("w", F32, WIDTH, 50)).add(g.input("bias", F32, 50));
        assertKernels(h.mul(0.5).mul(h.div(Math.sqrt(2)).erf().add(1)), Kernel.Shape.CONTRACTION);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void squaredDistance(int axis) {
        Tensor difference = x.sub(rows("other"));
        assertKernels(difference.mul(difference).sum(axis), Kernel.Shape.ROW);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void cumulativeSumOfSquares(int axis) {
        assertKernels(x.mul(x).cumsum(axis).sqrt(), Kernel.Shape.ROW);
    }

    @Test
    void concatPadAndRollMakeNoCopy() {
        assertKernels(
                Tensor.concat(1, x.exp(), rows("other").roll(1, 7)).pad(1, 2, 3).sum(1), Kernel.Shape.ROW);
    }

    @Test
    void convolutionsHandEachOtherTheirChannelsLast() {
        Tensor image = g.input("image", F32, 2, 16, 9, 14);
        Tensor wide = image.conv(g.input("expand", F32, 32, 16, 1, 1)).relu();
        ConvOptions depthwise = ConvOptions.defaults().padding(1).groups(32);
        Tensor mixed = wide.conv(g.input("mix", F32, 32, 1, 3, 3), depthwise).relu();
        // Nothing transposes or pads an image.
        assertKernels(
                mixed.conv(g.input("project", F32, 16, 32, 1, 1)).add(image),
                Kernel.Shape.CONTRACTION,
                Kernel.Shape.CONVOLUTION,
                Kernel.Shape.CONTRACTION);
    }

    @Test
    void channelsAreJoinedWithoutACopy() {
        Tensor split =
                mixed(g.input("image", F32, Shape.of(Dim.dynamic("n"), Dim.of(3), Dim.of(5), Dim.of(6))), "split", 12);
        Tensor second = split.slice(1, 6, 12);
        Tensor inner = Tensor.concat(
                1, split.slice(1, 0, 6), second, mixed(second, "block", 6).add(second));
        Tensor pooled = inner.maxPool(PoolOptions.window(3, 3).stride(1).padding(1));
        // The last use of a piece comes after that of the concat.
        assertKernels(
                mixed(Tensor.concat(1, pooled, inner), "mix", 12).add(split),
                Kernel.Shape.CONTRACTION,
                Kernel.Shape.CONTRACTION,
                Kernel.Shape.ROW,
                Kernel.Shape.CONTRACTION);
    }

    @Test
    void denselyConnectedLayersShareOneBuffer() {
        List<Tensor> features = new ArrayList<>(List.of(mixed(g.input("image", F32, 2, 3, 4, 5), "stem", 6)));
        for (int layer = 0; layer < 11; layer++) {
            features.add(mixed(Tensor.concat(1, features.toArray(Tensor[]::new)).relu(), "layer " + layer, 4));
        }
        assertKernels(
                features.get(11),
                Collections.nCopies(12, Kernel.Shape.CONTRACTION).toArray(Kernel.Shape[]::new));
    }

    @Test
    void piecesThatLiveElsewhereAreCopiedBesideThoseThatDoNot() {
        Tensor image = g.input("image", F32, 2, 3, 4, 6);
        Tensor shown = mixed(image, "shown", 5);
        Tensor twice = mixed(image, "twice", 4);
        Tensor enlarged = mixed(g.input("small", F32, 2, 3, 2, 3), "enlarged", 7)
                .reshape(2, 7, 2, 1, 3, 1)
                .broadcastTo(2, 7, 2, 2, 3, 2)
                .reshape(2, 7, 4, 6);
        g.output("first", shown);
        g.output(
                "y",
                mixed(
                        Tensor.concat(
                                1,
                                image,
                                shown,
                                twice,
                                mixed(image, "own", 9),
                                twice,
                                enlarged,
                                g.constant(NdArray.zeros(F32, 2, 1, 4, 6))),
                        "mix",
                        8));
        assertThat(GraphTrial.of((IrGraph) g.source(), RandomInputs.of(g)).failureOn(Device.cpu()))
                .isEmpty();
    }

    @Test
    void whatIsWrittenInPartsIsRightWhateverTheLayoutOfItsOperands() {
        Tensor columnsFirst =
                g.input("a", F32, 5, 7).matmul(g.input("b", F32, 7, 6)).transpose();
        Tensor indices = g.constant(NdArray.of(new int[] {4, 0, 2, 1, 3, 3}, 6, 1));
        g.output(
                "scattered",
                columnsFirst.scatter(1, indices, g.input("updates", F32, 6, 1)).exp());
        Tensor[] pieces = new Tensor[9];
        Arrays.setAll(pieces, i -> columnsFirst.add(i));
        g.output("joined", Tensor.concat(1, pieces).cumsum(1));

        assertThat(GraphTrial.of((IrGraph) g.source(), RandomInputs.of(g)).failureOn(Device.cpu()))
                .isEmpty();
    }

    @Test
    void windowsOverManyShortLinesAgreeInsideAndAtTheBorder() {
        Tensor narrow = g.input("image", F32, 1, 3, 23, 29).conv(g.input("mix", F32, 19, 3, 1, 1));
        ConvOptions depthwise = ConvOptions.defaults().padding(1).groups(19);
        Tensor mixed = narrow.conv(g.input("taps", F32, 19, 1, 3, 3), depthwise);
        Tensor pooled = narrow.maxPool(PoolOptions.window(3, 3).stride(1).padding(1));
        g.output("mixed", mixed.permute(0, 2, 3, 1));
        g.output("pooled", pooled.permute(0, 2, 3, 1));

        assertThat(GraphTrial.of((IrGraph) g.source(), RandomInputs.of(g)).failureOn(Device.cpu()))
                .isEmpty();
    }

    @Test
    void aCostlyMapUnderAWindowIsComputedOnceForEachElement() {
        Tensor expanded = g.input("image", F32, 1, 8, 28, 28).conv(g.input("mix", F32, 48, 8, 1, 1));
        Tensor activated = expanded.mul(expanded.sigmoid());
        Tensor filtered = activated.conv(
                g.input("taps", F32, 48, 1, 3, 3),
                ConvOptions.defaults().padding(1).groups(48));
        g.output("filtered", filtered);
        g.output("pooled", filtered.tanh().maxPool(PoolOptions.window(3, 3).stride(1)));

        assertThat(g.compile().profile(RandomInputs.of(g)))
                .filteredOn(
                        launch -> launch.loops().contains(3L) || launch.shape().equals("convolution"))
                .hasSize(2)
                .allSatisfy(launch -> assertThat(launch.operations()).doesNotContain("sigmoid"))
                .last()
                .satisfies(pooling ->
                        assertThat(pooling.operations()).contains("reduce max").doesNotContain("tanh"));
    }

    @Test
    void attentionWhoseWeightsAreZerosInPlaceOfNaN() {
        float none = Float.NEGATIVE_INFINITY;
        Tensor mask = g.constant(NdArray.of(new float[] {0, 0, none, none, 0, Float.NaN}, 3, 2));
        Tensor values = g.input("v", F32, 2, 2).add(g.constant(NdArray.of(new float[] {0, 0, 0, none}, 2, 2)));
        Tensor weights = g.input("q", F32, 3, 8)
                .matmul(g.input("k", F32, 8, 2))
                .add(mask)
                .softmax(1);
        g.output(
                "y", Tensor.where(weights.isNaN(), weights.zerosLike(), weights).matmul(values));
        Map<String, NdArray> inputs = RandomInputs.of(g);

        try (Program program = g.compile()) {
            assertThat(program.profile(inputs)).extracting(LaunchProfile::shape).contains("attention");
            float[] y = program.run(inputs).get("y").toFloatArray();
            assertThat(Arrays.copyOfRange(y, 1, 6)).containsExactly(none, 0, Float.NaN, 0, Float.NaN);
        }
        assertThat(GraphTrial.of((IrGraph) g.source(), inputs).failureOn(Device.cpu()))
                .isEmpty();
    }

    @Test
    void aStateThatChangesInPlaceHasItsLastElementsChangedOnce() {
        State<Tensor> counts = State.of("counts", NdArray.zeros(F32, WIDTH));
        g.assign(counts, g.read(counts).add(1));

        try (Program program =
                g.compile(Device.of(new CpuBackend(CpuOptions.defaults().withTiering(Tiering.SECOND_ONLY))))) {
            program.run(RandomInputs.of(g));
            assertThat(counts.snapshot().toFloatArray()).containsOnly(1);
        }
    }

    @Test
    void aChainOfTwoHundredTanh() {
        Tensor y = x;
        for (int i = 0; i < 200; i++) {
            y = y.tanh();
        }
        assertKernels(y, Kernel.Shape.POINTWISE);
    }

    private Tensor mixed(Tensor image, String name, long channels) {
        return image.conv(
                        g.input(name + " weights", F32, Shape.of(Dim.of(channels), image.dim(1), Dim.of(1), Dim.of(1))))
                .tanh();
    }

    private Tensor rows(String name) {
        return g.input(name, F32, Shape.of(Dim.dynamic("rows"), Dim.of(WIDTH)));
    }

    private void assertKernels(Tensor y, Kernel.Shape... shapes) {
        g.output("y", y);
        Map<String, NdArray> inputs = RandomInputs.of(g);
        try (Program program = g.compile()) {
            assertThat(program.profile(inputs))
                    .extracting(launch -> Kernel.Shape.valueOf(launch.shape().toUpperCase(Locale.ROOT)))
                    .containsExactly(shapes);
        }
        assertThat(GraphTrial.of((IrGraph) g.source(), inputs).failureOn(Device.cpu()))
                .isEmpty();
    }
}
