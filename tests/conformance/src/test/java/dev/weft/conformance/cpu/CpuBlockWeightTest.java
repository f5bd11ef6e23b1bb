package dev.weft.conformance.cpu;

import static dev.weft.array.DType.F32;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.BlockFormat;
import dev.weft.array.NdArray;
import dev.weft.array.QuantisedArray;
import dev.weft.conformance.BlockWeightConformance;
import dev.weft.cpu.internal.CpuOptions;
import dev.weft.cpu.internal.step.Tiering;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CpuBlockWeightTest extends BlockWeightConformance {
    private static final CpuOptions FIRST_TIER = CpuDevices.OPTIONS.withTiering(Tiering.FIRST_ONLY);

    @Override
    protected Device device() {
        return CpuDevices.USUAL;
    }

    /** Each width has other loops along a line, and other panels for the tiles of floats. */
    @ParameterizedTest
    @CsvSource({"128, Q8_0", "128, Q5_1", "512, Q8_0", "512, Q6_K", "512, Q4_K", "0, Q8_0"})
    void everyVectorWidthGivesTheProduct(int bits, BlockFormat format) {
        recordLayer(weight(format, 50, 256));

        try (Program program = graph.compile(CpuDevices.of(CpuDevices.OPTIONS.withVectorBits(bits)))) {
            assertClose(program, Map.of("x", alreadyRounded(1, 256)));
            assertClose(program, Map.of("x", alreadyRounded(5, 256)));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"Q4_0", "Q5_K"})
    void aRowDependsNeitherOnTheThreadsNorOnTheOtherRows(BlockFormat format) {
        recordLayer(weight(format, 530, 256));
        float[] rows = new float[130 * 256];
        IntStream.range(0, rows.length).forEach(i -> rows[i] = (float) random.nextGaussian());

        float[] alone = run(FIRST_TIER.withThreads(1), NdArray.of(rows, 130, 256));

        assertThat(run(FIRST_TIER.withThreads(5).withWorkPerThread(1), NdArray.of(rows, 130, 256)))
                .isEqualTo(alone);
        assertThat(run(CpuDevices.OPTIONS, NdArray.of(Arrays.copyOfRange(rows, 129 * 256, rows.length), 1, 256)))
                .isEqualTo(Arrays.copyOfRange(alone, 129 * 530, alone.length));
    }

    /** Every bit is set or clear, so each run's dot product is as far from zero as it can be, and the scales are subnormal. */
    @ParameterizedTest
    @EnumSource(names = {"Q4_0", "Q5_0", "Q6_K"})
    void theLargestDotProductsFitTheirLanes(BlockFormat format) {
        byte[] blocks = new byte[8 * format.blockBytes()];
        Arrays.fill(blocks, 0, blocks.length / 2, (byte) -1);
        for (int at = 0; at < blocks.length; at += format.blockBytes()) {
            int scale = at + (format == BlockFormat.Q6_K ? format.blockBytes() - 2 : 0);
            Arrays.fill(blocks, Math.max(at, scale - 16), scale + 2, (byte) 1);
        }
        recordLayer(QuantisedArray.of(format, ByteBuffer.wrap(blocks), 8, format.blockLength()));
        float[] rows = new float[2 * format.blockLength()];
        Arrays.fill(rows, 0, format.blockLength(), 127);
        Arrays.fill(rows, format.blockLength(), rows.length, -127);

        try (Program program = graph.compile(device())) {
            assertClose(program, Map.of("x", NdArray.of(rows, 2, format.blockLength())));
        }
    }

    @Test
    void aRowThatIsNotFiniteSpoilsOnlyItsOwnResults() {
        recordLayer(weight(BlockFormat.Q4_0, 16, 64));
        float[] rows = new float[3 * 64];
        rows[5] = Float.NaN;
        rows[64 + 40] = Float.NEGATIVE_INFINITY;

        float[] results = run(CpuDevices.OPTIONS, NdArray.of(rows, 3, 64));

        assertThat(IntStream.range(0, results.length))
                .allMatch(i -> i < 2 * 16 ? !Float.isFinite(results[i]) : results[i] == 0);
    }

    @Test
    void theLeftOperandMayBeTransposedOrInBatches() {
        Tensor weight = graph.constant(weight(BlockFormat.Q4_0, 40, 288)).transpose();
        graph.output("turned", graph.input("columns", F32, 288, 6).transpose().matmul(weight));
        graph.output(
                "batched", graph.input("x", F32, 2, 3, 288).permute(1, 0, 2).matmul(weight));
        float[] rows = alreadyRounded(6, 288).toFloatArray();
        float[] columns = new float[rows.length];
        IntStream.range(0, rows.length).forEach(i -> columns[i % 288 * 6 + i / 288] = rows[i]);

        try (Program program = graph.compile(device())) {
            assertClose(program, Map.of("columns", NdArray.of(columns, 288, 6), "x", NdArray.of(rows, 2, 3, 288)));
        }
    }

    private void recordLayer(QuantisedArray weight) {
        Tensor x = graph.input("x", F32, Shape.of(Dim.dynamic("rows"), Dim.of(weight.shape()[1])));
        graph.output("y", x.matmul(graph.constant(weight).transpose()));
    }

    private float[] run(CpuOptions options, NdArray x) {
        try (Program program = graph.compile(CpuDevices.alone(options))) {
            return Objects.requireNonNull(program.run(Map.of("x", x)).get("y")).toFloatArray();
        }
    }
}
