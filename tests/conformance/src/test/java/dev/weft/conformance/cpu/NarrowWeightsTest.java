package dev.weft.conformance.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ConvOptions;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.conformance.random.Values;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Op;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Constants of 16-bit floats and of bytes, which are held as they are and widened as they are used. */
class NarrowWeightsTest extends ExactGraphs {
    /** Odd, and two blocks of which the last is short. */
    private static final int DEPTH = 401;

    /** The rows choose among the streaming tiles and the widened panels, and the columns the width of a panel. */
    @ParameterizedTest
    @CsvSource({
        "256, F16, 83, false",
        "256, U8, 83, true",
        "512, BF16, 190, true",
        "512, I8, 47, false",
        "128, I8, 7, true",
        "0, F16, 9, true"
    })
    void anyNumberOfRowsMeetsTheWeights(int bits, DType type, int columns, boolean dequantised) {
        Tensor weights = constant(type, DEPTH, columns).cast(DType.F32);
        if (dequantised) {
            weights = weights.sub(constant(DType.I8, columns).cast(DType.F32)).mul(constant(DType.F32, columns));
        }
        graph.output("y", rows(DEPTH).matmul(weights));
        try (Program program = graph.compile(CpuDevices.of(threaded(bits)))) {
            for (int rows : List.of(1, 2, 7, 14, 0)) {
                inputs.put("x", Values.SMALL.draw(random, DType.F32, rows, DEPTH));
                assertAgrees(program);
            }
        }
    }

    /** The largest magnitude decides how the panels spell an f16: below 128, finite, or anything. */
    @ParameterizedTest
    @CsvSource({"F16, 0x57ff", "F16, 0x7bff", "F16, 0x7c00", "BF16, 0x7f80"})
    void everyValueIsMultipliedGatheredAndGivenBackExactly(DType type, int largest) {
        short[] bits = new short[2 * (largest + 1)];
        IntStream.range(0, bits.length).forEach(i -> bits[i] = (short) (i / 2 | i % 2 << 15));
        NdArray original = NdArray.of(type, bits, largest + 1, 2);
        Tensor table = graph.constant(original.copy());
        Tensor ids = graph.input("ids", DType.I32, largest + 1);
        inputs.put("ids", NdArray.of(IntStream.rangeClosed(0, largest).toArray(), largest + 1));
        graph.output("rows", table.gather(0, ids).cast(DType.F32));
        graph.output("y", rows(2).matmul(table.cast(DType.F32).transpose()));
        try (Program program = graph.compile(CpuDevices.of(threaded(256)))) {
            for (int rows : List.of(1, 9)) {
                float[] x = new float[2 * rows];
                IntStream.range(0, rows).forEach(row -> x[2 * row + row % 2] = 1);
                inputs.put("x", NdArray.of(x, rows, 2));
                assertAgrees(program);
            }
        }
        assertThat(largestConstant(graph).value()).isEqualTo(original);
    }

    @ParameterizedTest
    @CsvSource({"F16, false", "BF16, false", "I8, true"})
    void aTiedTableIsHeldOnceAndNarrow(DType type, boolean scaled) {
        Tensor table = constant(type, 640, 64).cast(DType.F32);
        if (scaled) {
            table = table.mul(constant(DType.F32, 640, 1));
        }
        inputs.put("ids", NdArray.of(new int[] {639, 0, 17}, 3));
        graph.output("y", table.gather(0, graph.input("ids", DType.I32, 3)).matmul(table.transpose()));
        try (Program program = graph.compile(CpuDevices.alone(threaded(256)))) {
            assertThat(program.statistics().weightBytes())
                    .isLessThan(largestConstant(graph).data().bytes() * 5 / 4);
            assertAgrees(program);
        }
    }

    @Test
    void filtersAreDequantisedAsTheyAreUsed() {
        Tensor filters = constant(DType.I8, 19, 50, 1, 3).cast(DType.F32).mul(constant(DType.F32, 19, 1, 1, 1));
        graph.output(
                "y",
                input(DType.F32, 2, 50, 5, 9)
                        .conv(filters, ConvOptions.defaults().padding(1)));
        assertAgreesOn(threaded(256));
    }

    private Tensor rows(int depth) {
        return graph.input("x", DType.F32, Shape.of(Dim.dynamic("rows"), Dim.of(depth)));
    }

    private static Op.Constant largestConstant(Graph graph) {
        return ((IrGraph) graph.source())
                .nodes().stream()
                        .filter(node -> node.op() instanceof Op.Constant)
                        .map(node -> node.op(Op.Constant.class))
                        .max(Comparator.comparingLong(
                                constant -> constant.data().bytes()))
                        .orElseThrow();
    }
}
