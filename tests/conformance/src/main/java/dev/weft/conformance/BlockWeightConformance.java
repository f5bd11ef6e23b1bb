package dev.weft.conformance;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I32;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.BlockFormat;
import dev.weft.array.NdArray;
import dev.weft.array.QuantisedArray;
import dev.weft.array.QuantisedArrays;
import dev.weft.internal.array.BlockLayout;
import dev.weft.internal.array.BlockPacker;
import dev.weft.internal.array.BlockScheme;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.number.HalfFloats;
import dev.weft.internal.reference.Interpreter;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A block-quantised weight means its dequantised values, whatever is done with it. */
public abstract class BlockWeightConformance extends Conformance {
    /** What sums in f32 may lose, as a share of the largest result. */
    private static final double ROUNDING = 1e-5;

    /** The shortest run of activations that is rounded with one scale. */
    private static final int SHORTEST_BLOCK = 16;

    protected final Graph graph = new Graph();
    protected final Random random = new Random(seed());

    @ParameterizedTest
    @EnumSource
    void gathersAndViewsGiveTheExactValues(BlockFormat format) {
        Tensor table = graph.constant(weight(format, 41, 2L * format.blockLength()));
        graph.output("rows", table.gather(0, graph.input("ids", I32, 5)));
        graph.output("turned", table.transpose().mul(graph.input("sign", F32, 1)));
        Map<String, NdArray> inputs =
                Map.of("ids", NdArray.of(new int[] {40, 0, 17, -10, 32}, 5), "sign", NdArray.of(new float[] {-1}, 1));
        try (Program program = graph.compile(device())) {
            assertThat(program.run(inputs)).isEqualTo(reference(inputs));
        }
    }

    @Test
    void weightsThatShareAnArrayAreEachThemselves(@TempDir Path folder) throws IOException {
        QuantisedArrays arrays = new QuantisedArrays();
        List<QuantisedArray> originals = List.of(weight(BlockFormat.Q4_0, 9, 64), weight(BlockFormat.Q8_0, 40, 64));
        List<QuantisedArrays.Reservation> rooms = originals.stream()
                .map(weight -> arrays.reserve(weight.format(), weight.shape()))
                .toList();
        Tensor x = graph.input("x", F32, 1, 64);
        for (int i = 0; i < rooms.size(); i++) {
            try (FileChannel file = FileChannel.open(
                    Files.write(folder.resolve("blocks"), originals.get(i).toBytes()))) {
                QuantisedArray weight = rooms.get(i).read(file, 0);
                assertThat(weight.dequantise()).isEqualTo(originals.get(i).dequantise());
                graph.output("product" + i, x.matmul(graph.constant(weight).transpose()));
                graph.output("scaled" + i, x.mul(graph.constant(weight)));
            }
        }

        try (Program program = graph.compile(device())) {
            assertClose(program, Map.of("x", alreadyRounded(1, 64)));
        }
    }

    /** The depth has an odd number of blocks, and the last panel is short. */
    @ParameterizedTest
    @EnumSource
    void productsOfAnyNumberOfRowsHaveTheirProloguesAndEpilogues(BlockFormat format) {
        int depth = format.blockLength() == 32 ? 19 * 32 : 3 * 256;
        Tensor x = graph.input("x", F32, Shape.of(Dim.dynamic("rows"), Dim.of(depth)));
        Tensor product =
                x.neg().matmul(graph.constant(weight(format, 75, depth)).transpose());
        graph.output("y", product.add(graph.constant(normal(75))).relu());
        try (Program program = graph.compile(device())) {
            for (int rows : List.of(1, 2, 7, 0, 29)) {
                assertClose(program, Map.of("x", alreadyRounded(rows, depth)));
            }
        }
    }

    /** Each width of a code, a scale and a shift occurs, with activations that stay floats and with rounded ones. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "INT4_B32_F32",
                "INT4_B128_F16_Z32_A8",
                "INT2_B16_F32_Z16",
                "INT8_B64_F16_Z32",
                "INT4_B32_F32_Z16_A8"
            })
    void linearSchemesGiveTheirValuesAndProducts(String name) {
        int depth = 5 * BlockScheme.LONGEST_BLOCK;
        Tensor weight = linearWeight(name, 43, depth);
        Tensor x = graph.input("x", F32, Shape.of(Dim.dynamic("rows"), Dim.of(depth)));
        graph.output("y", x.matmul(weight.transpose()));
        graph.output("scaledRow", x.mul(weight.slice(0, 37, 38)));
        graph.output("gathered", weight.gather(0, x.abs().argmax(1).mod(43)));
        try (Program program = graph.compile(device())) {
            for (int rows : List.of(1, 3, 13)) {
                assertClose(program, Map.of("x", alreadyRounded(rows, depth)));
            }
        }
    }

    @Test
    void anyOtherUseIsOfTheDequantisedValues() {
        Tensor weight = graph.constant(weight(BlockFormat.Q5_1, 64, 64));
        Tensor x = graph.input("x", F32, 3, 64);
        graph.output("itself", weight);
        graph.output("summed", weight.sum(1));
        graph.output("alongItsRows", x.matmul(weight));
        graph.output("onTheLeft", weight.matmul(x.transpose()));
        graph.output("lastPanel", x.matmul(weight.slice(0, 32, 64).transpose()));
        graph.output("acrossPanels", x.matmul(weight.slice(0, 5, 40).transpose()));
        graph.output(
                "reshaped", x.slice(1, 0, 32).matmul(weight.reshape(128, 32).transpose()));
        graph.output("stacked", x.matmul(weight.reshape(2, 32, 64).permute(0, 2, 1)));
        graph.output(
                "fewRows",
                x.matmul(graph.constant(weight(BlockFormat.Q4_0, 3, 64)).transpose()));
        graph.output("gradient", graph.grad(x.matmul(weight.transpose()).sum(), x));
        try (Program program = graph.compile(device())) {
            assertClose(program, Map.of("x", alreadyRounded(3, 64)));
        }
    }

    /** Rounding moves an activation by at most half of a 127th of the largest in its block. Q8_0 allows none. */
    @ParameterizedTest
    @EnumSource(names = {"Q8_0", "Q4_0", "Q6_K"})
    void activationsLoseAtMostWhatEightBitsDo(BlockFormat format) {
        QuantisedArray weight = weight(format, 32, 256);
        graph.output(
                "y", graph.input("x", F32, 1, 256).matmul(graph.constant(weight).transpose()));
        NdArray x = normal(1, 256);
        double[] expected = only(reference(Map.of("x", x)));
        double[] values = weight.dequantise().toDoubleArray();
        try (Program program = graph.compile(device())) {
            double[] actual = only(program.run(Map.of("x", x)));
            for (int row = 0; row < expected.length; row++) {
                double bound = ROUNDING * largest(expected);
                for (int k = 0; k < 256 && format != BlockFormat.Q8_0; k++) {
                    double[] block = Arrays.copyOfRange(x.toDoubleArray(), k / 32 * 32, k / 32 * 32 + 32);
                    bound += Math.abs(values[row * 256 + k]) * largest(block) / 254;
                }
                assertThat(Math.abs(actual[row] - expected[row])).isLessThanOrEqualTo(bound);
            }
        }
    }

    protected final QuantisedArray weight(BlockFormat format, long... shape) {
        return QuantisedArray.quantise(format, normal(shape));
    }

    /** Only imported models have such weights. */
    protected final Tensor linearWeight(String name, int rows, int depth) {
        BlockScheme scheme = BlockScheme.linearNamed(name).orElseThrow();
        BlockPacker.OrderedSource streams = (offset, target) -> {
            byte[] codes = new byte[scheme.blockWords() * Short.BYTES];
            while (target.hasRemaining()) {
                for (int bits : List.of(scheme.scaleBits(), scheme.shiftBits())) {
                    if (bits == Short.SIZE) {
                        target.putShort(HalfFloats.toF16(random.nextGaussian()));
                    } else if (bits == Float.SIZE) {
                        target.putFloat((float) random.nextGaussian());
                    }
                }
                random.nextBytes(codes);
                target.put(codes);
            }
        };
        GraphBuilder builder = new GraphBuilder();
        Node weight = builder.add(
                new Op.Constant(BlockPacker.packStreams(BlockLayout.of(scheme, rows, depth), streams), rows, depth));
        Graph holder = Graph.of(builder.build(Map.of("weight", weight), Map.of()));
        return Objects.requireNonNull(graph.call(holder, Map.of()).get("weight"));
    }

    /** Returns activations that rounding to 8 bits leaves as they are, with scales that differ from block to block. */
    protected final NdArray alreadyRounded(int rows, int depth) {
        float[] values = new float[rows * depth];
        for (int block = 0; block < values.length; block += 2 * SHORTEST_BLOCK) {
            float unit = Math.scalb(1f, random.nextInt(-9, -5));
            for (int i = 0; i < 2 * SHORTEST_BLOCK; i++) {
                values[block + i] = unit * (float) random.nextInt(-127, 128);
            }
            values[block + random.nextInt(SHORTEST_BLOCK)] = 127 * unit;
            values[block + SHORTEST_BLOCK + random.nextInt(SHORTEST_BLOCK)] = -127 * unit;
        }
        return NdArray.of(values, rows, depth);
    }

    protected final void assertClose(Program program, Map<String, NdArray> inputs) {
        Map<String, NdArray> results = program.run(inputs);
        reference(inputs).forEach((name, expected) -> {
            NdArray actual = Objects.requireNonNull(results.get(name));
            assertThat(actual.shape()).as(name).isEqualTo(expected.shape());
            double[] errors = actual.toDoubleArray();
            Arrays.setAll(errors, i -> errors[i] - expected.getDouble(i));
            assertThat(largest(errors))
                    .as("%s for %s", name, inputs)
                    .isLessThanOrEqualTo(ROUNDING * largest(expected.toDoubleArray()));
        });
    }

    private Map<String, NdArray> reference(Map<String, NdArray> inputs) {
        return Interpreter.run((IrGraph) graph.source(), inputs);
    }

    private NdArray normal(long... shape) {
        NdArray array = NdArray.zeros(F32, shape);
        float[] values = (float[]) array.data();
        for (int i = 0; i < values.length; i++) {
            values[i] = (float) random.nextGaussian();
        }
        return array;
    }

    private static double[] only(Map<String, NdArray> results) {
        return results.values().iterator().next().toDoubleArray();
    }

    private static double largest(double[] values) {
        return Arrays.stream(values).map(Math::abs).max().orElse(0);
    }
}
