package dev.weft.conformance.cpu;

import static dev.weft.array.DType.F16;
import static dev.weft.array.DType.F32;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ConvOptions;
import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.LaunchProfile;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.cpu.internal.CpuOptions;
import dev.weft.cpu.internal.step.Tiering;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.reference.Interpreter;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Convolution kernels agree with the interpreter, and give the same bits on any tier and number of threads. */
class ConvolutionKernelTest {
    /** A fifth of what a layer may differ by, in norm. */
    private static final double TOLERANCE = 2e-6;

    private static final CpuOptions FIRST_TIER = CpuDevices.OPTIONS.withTiering(Tiering.FIRST_ONLY);
    private static final ConvOptions SAME = ConvOptions.defaults().padding(1);

    private final SplittableRandom random = new SplittableRandom(1);
    private final Graph g = new Graph();
    private final Map<String, NdArray> inputs = new HashMap<>();

    @ParameterizedTest
    @CsvSource({"2, 16, 16, 11, 13, 1", "1, 26, 41, 9, 38, 0", "1, 150, 19, 11, 12, 1", "1, 16, 72, 10, 10, 2"})
    void winogradWithAnEpilogue(long images, long channels, long filters, long height, long width, long padding) {
        Tensor y = input("x", images, channels, height, width)
                .conv(
                        weights(filters, channels, 3, 3),
                        weights(filters),
                        ConvOptions.defaults().padding(padding));
        g.output("y", y.relu().permute(0, 2, 3, 1));

        assertAgrees(1);
    }

    @Test
    void winogradOfAConcatWithFiltersThatAreInputs() {
        Tensor left = input("x", 1, 4, 12, 12).conv(weights(10, 4, 1, 1)).relu();
        Tensor joined = Tensor.concat(1, left, input("other", 1, 14, 12, 12));
        g.output("y", joined.conv(input("w", 20, 24, 3, 3), SAME));

        assertAgrees(1);
    }

    @Test
    void oneProgramTakesImagesOfAnySize() {
        Shape shape = Shape.of(Dim.dynamic("n"), Dim.of(16), Dim.dynamic("h"), Dim.dynamic("w"));
        Tensor mixed = g.input("x", F32, shape)
                .conv(weights(16, 16, 3, 3), ConvOptions.defaults().padding(2));
        g.output("y", mixed.conv(weights(16, 1, 3, 3), SAME.groups(16)));

        for (long[] size : new long[][] {{1, 1, 1}, {3, 5, 2}, {0, 4, 4}, {1, 0, 3}, {1, 3, 70}}) {
            inputs.put("x", values(size[0], 16, size[1], size[2]));
            assertAgrees(2);
        }
    }

    @Test
    void sixteenBitFiltersAreWidened() {
        // Two blocks of depth, and one tap has channels in both.
        Tensor filters = halves(32, 48, 3, 3).cast(F32);
        Tensor taps = halves(32, 1, 5, 5).cast(F32);
        g.output("y", input("x", 1, 48, 12, 12).conv(filters, SAME).conv(taps, SAME.groups(32)));

        assertAgrees(2);
    }

    @ParameterizedTest
    @ValueSource(floats = {Float.NaN, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY})
    void whatIsNotFiniteReachesOnlyTheWindowsThatHoldIt(float value) {
        Tensor x = input("x", 1, 16, 12, 12);
        float[] pixels = (float[]) inputs.get("x").data();
        pixels[0] = value;
        pixels[5 * 144 + 6 * 12 + 7] = value;
        NdArray filters = values(20, 16, 3, 3);
        ((float[]) filters.data())[17 * 144 + 40] = value;
        g.output("y", x.conv(g.constant(filters), SAME));

        assertAgrees(1);
    }

    @Test
    void pixelsThatOverflowTheTransformsGiveFiniteSums() {
        Tensor x = input("x", 1, 16, 12, 12);
        float[] pixels = (float[]) inputs.get("x").data();
        for (int i = 0; i < pixels.length; i++) {
            pixels[i] *= 3e38f;
        }
        g.output("y", x.conv(weights(16, 16, 3, 3).mul(1e-3), SAME));

        assertAgrees(1);
    }

    @ParameterizedTest
    @CsvSource({
        "2, 19, 9, 37, 3, 3, 1, 1, 1",
        "1, 150, 9, 9, 5, 5, 2, 1, 2",
        "1, 32, 31, 6, 7, 1, 1, 1, 3",
        "1, 16, 13, 20, 2, 3, 3, 2, 0",
        "1, 24, 9, 21, 7, 7, 1, 1, 3",
        "1, 16, 9, 41, 2, 3, 4, 1, 1"
    })
    void depthwiseWithAnEpilogue(
            long images,
            int channels,
            long height,
            long width,
            long down,
            long across,
            long stride,
            long dilation,
            long padding) {
        Tensor x = input("x", images, 2, height, width).conv(weights(channels, 2, 1, 1));
        ConvOptions options = ConvOptions.defaults()
                .stride(stride)
                .dilation(dilation)
                .padding(padding)
                .groups(channels);
        g.output(
                "y",
                x.conv(weights(channels, 1, down, across), weights(channels), options)
                        .tanh());

        assertAgrees(1);
    }

    @ParameterizedTest
    @CsvSource({
        "2, 9, 21, 11, 29, 3, 3, 2, 1, 1",
        "1, 150, 17, 5, 5, 3, 3, 1, 1, 1",
        "1, 8, 16, 9, 14, 1, 7, 1, 2, 5",
        "3, 400, 5, 2, 1, 2, 3, 3, 1, 4"
    })
    void patchesComeFromAnImageThatIsNeverPadded(
            long images,
            long channels,
            long filters,
            long height,
            long width,
            long down,
            long across,
            long stride,
            long dilation,
            long padding) {
        Tensor x = input("x", images, 2, height, width)
                .conv(weights(channels + 3, 2, 1, 1))
                .tanh();
        ConvOptions options =
                ConvOptions.defaults().stride(stride).dilation(dilation).padding(padding);
        Tensor ofAll = x.conv(weights(filters, channels + 3, down, across), weights(filters), options);
        g.output(
                "y", ofAll.add(x.slice(1, 2, 2 + channels).conv(input("w", filters, channels, down, across), options)));
        assertAgrees(2);
    }

    @ParameterizedTest
    @CsvSource({"37, 4, 4, 1", "7, 24, 24, 2", "3, 44, 16, 1", "9, 1, 2, 1", "20, 3, 1, 1"})
    void smallGroups(int groups, long channels, long filters, long stride) {
        Tensor x = input("x", 2, 2, 5, 19).conv(weights(groups * channels, 2, 1, 1));
        g.output(
                "y",
                x.conv(
                        weights(groups * filters, channels, 3, 3),
                        weights(groups * filters),
                        SAME.stride(stride).groups(groups)));
        assertAgrees(1);
    }

    @ParameterizedTest
    @CsvSource({"3, 32, 3, 2, 1", "1, 9, 5, 1, 3"})
    void aFirstLayerReadsThePlanesOfItsImage(long channels, long filters, long taps, long stride, long padding) {
        ConvOptions options = ConvOptions.defaults().stride(stride).padding(padding);
        g.output(
                "y",
                input("x", 2, channels, 9, 71).conv(weights(filters, channels, taps, taps), weights(filters), options));
        assertAgrees(1);
    }

    @Test
    void aFirstLayerWiderThanOneStrip() {
        g.output("y", input("x", 1, 2, 2, 1100).conv(weights(24, 2, 3, 3), SAME));
        assertAgrees(1);
    }

    @ParameterizedTest
    @CsvSource({"3, 1, 14, 14", "6, 2, 5, 3"})
    void unpaddedPatchesOfPlanes(long channels, int groups, long taps, long stride) {
        ConvOptions options = ConvOptions.defaults().stride(stride).groups(groups);
        g.output("y", input("x", 2, channels, 29, 44).conv(weights(10, channels / groups, taps, taps), options));
        assertAgrees(0);
    }

    @Test
    void depthwiseAlongALineWithFiltersThatAreInputs() {
        Tensor x = input("x", 2, 3, 50).conv(weights(24, 3, 1));
        g.output(
                "y",
                x.conv(input("w", 24, 1, 15), ConvOptions.defaults().padding(7).groups(24)));

        assertAgrees(1);
    }

    @ParameterizedTest
    @CsvSource({"2, 2, 0, 0", "4, 2, 1, 0", "6, 3, 2, 2", "2, 2, 0, 1"})
    void aTransposedConvolutionMultipliesNoZerosBetweenItsPixels(long taps, long stride, long padding, long extra) {
        ConvOptions options =
                ConvOptions.defaults().stride(stride).padding(padding).outputPadding(extra);
        g.output("y", input("x", 2, 9, 4, 7).convTranspose(weights(9, 6, taps, taps), weights(6), options));

        assertAgrees(0);
        assertThat(g.compile().profile(inputs))
                .filteredOn(launch -> launch.shape().equals("contraction"))
                .singleElement()
                .satisfies(launch -> assertThat(launch.loops()).endsWith(9 * taps * taps / stride / stride));
    }

    private void assertAgrees(int convolutionKernels) {
        NdArray expected = Interpreter.run((IrGraph) g.source(), inputs).get("y");
        NdArray compared = run(CpuDevices.of(CpuDevices.OPTIONS.withThreads(1)));
        assertClose(compared, expected);
        assertThat(run(CpuDevices.alone(FIRST_TIER.withThreads(3).withWorkPerThread(1)))
                        .toFloatArray())
                .isEqualTo(compared.toFloatArray());
        try (Program plain = g.compile(CpuDevices.alone(FIRST_TIER.withVectorBits(0)))) {
            assertClose(plain.run(inputs).get("y"), expected);
            assertThat(plain.profile(inputs))
                    .extracting(LaunchProfile::shape)
                    .filteredOn("convolution"::equals)
                    .hasSize(convolutionKernels);
        }
    }

    private NdArray run(Device device) {
        try (Program program = g.compile(device)) {
            return program.run(inputs).get("y");
        }
    }

    private static void assertClose(NdArray actual, NdArray expected) {
        assertThat(actual.shape()).isEqualTo(expected.shape());
        double[] got = actual.toDoubleArray();
        double[] wanted = expected.toDoubleArray();
        double error = 0;
        double norm = 0;
        for (int i = 0; i < wanted.length; i++) {
            if (Double.isFinite(wanted[i])) {
                error = Math.hypot(error, got[i] - wanted[i]);
                norm = Math.hypot(norm, wanted[i]);
            } else {
                assertThat(Double.valueOf(got[i])).as("element %d", i).isEqualTo(Double.valueOf(wanted[i]));
            }
        }
        assertThat(error).isLessThanOrEqualTo(TOLERANCE * norm);
    }

    private Tensor input(String name, long... shape) {
        inputs.put(name, values(shape));
        return g.input(name, F32, shape);
    }

    private Tensor weights(long... shape) {
        return g.constant(values(shape));
    }

    private Tensor halves(long... shape) {
        float[] wide = values(shape).toFloatArray();
        short[] bits = new short[wide.length];
        for (int i = 0; i < bits.length; i++) {
            bits[i] = ((short[]) NdArray.scalar(F16, wide[i]).data())[0];
        }
        return g.constant(NdArray.of(F16, bits, shape));
    }

    private NdArray values(long... shape) {
        float[] values = new float[(int) Arrays.stream(shape).reduce(1, Math::multiplyExact)];
        for (int i = 0; i < values.length; i++) {
            values[i] = random.nextFloat(-1, 1);
        }
        return NdArray.of(values, shape);
    }
}
