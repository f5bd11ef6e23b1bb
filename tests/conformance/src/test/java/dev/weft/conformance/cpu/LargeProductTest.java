package dev.weft.conformance.cpu;

import dev.weft.ConvOptions;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.conformance.random.Values;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Products with more work than the random graphs have: several blocks of depth and of columns, and a left operand that
 * tiles read in place.
 */
class LargeProductTest extends ExactGraphs {
    /** Even, as reading in place demands, and three blocks of which the last is short. */
    private static final int DEPTH = 790;

    /** The fewest multiply-adds for which the left operand is read in place. */
    private static final int IN_PLACE_WORK = 1 << 20;

    /** The columns choose the full tile, and what is left of the rows chooses the last one. */
    @ParameterizedTest
    @CsvSource({
        "512, F32, 190",
        "512, F32, 47",
        "512, I32, 31",
        "512, F64, 7",
        "256, I64, 15",
        "256, F32, 7",
        "128, F64, 23",
        "0, F32, 9"
    })
    void everyTileMultipliesByPackedConstants(int bits, DType type, int columns) {
        Tensor x = graph.input("x", type, Shape.of(Dim.dynamic("rows"), Dim.of(DEPTH)));
        graph.output("y", x.matmul(constant(type, DEPTH, columns)));
        int manyRows = 24 * (IN_PLACE_WORK / DEPTH / columns / 24 + 1);
        try (Program program = graph.compile(CpuDevices.of(threaded(bits)))) {
            for (int rows : List.of(manyRows + 3, 14, 1, 0)) {
                inputs.put("x", Values.SMALL.draw(random, type, rows, DEPTH));
                assertAgrees(program);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"512, F32", "256, F64"})
    void operandsThatChangeAreFetchedInEitherOrder(int bits, DType type) {
        graph.output("wide", input(type, 5, 401).matmul(input(type, 401, 601)));
        graph.output("leftTransposed", input(type, 401, 101).transpose().matmul(input(type, 401, 19)));
        graph.output(
                "computed",
                input(type, 416, 64)
                        .neg()
                        .transpose()
                        .matmul(input(type, 16, 416).abs().transpose()));
        assertAgreesOn(threaded(bits));
    }

    /** Lines of the right operand are read in place: whole vectors and a tail, eight at a time and singly, in wide tasks. */
    @ParameterizedTest
    @CsvSource({"256, F32", "512, F64"})
    void fewRowsMeetAMatrixThatChanges(int bits, DType type) {
        Tensor x = graph.input("x", type, Shape.of(Dim.of(2), Dim.dynamic("rows"), Dim.of(401)));
        graph.output("y", x.matmul(input(type, 2, 401, 1203)).add(input(type, 1203)));
        try (Program program = graph.compile(CpuDevices.of(threaded(bits)))) {
            for (int rows : List.of(1, 3, 0)) {
                inputs.put("x", Values.SMALL.draw(random, type, 2, rows, 401));
                assertAgrees(program);
            }
        }
    }

    /** With 32 channels a block of depth is one row of taps. With 50, blocks and rows of taps end at different places. */
    @ParameterizedTest
    @CsvSource({"512, F32, 32, 1", "256, F32, 32, 2", "256, I32, 50, 1"})
    void convolutionsFollowTheRunsOfTheirImages(int bits, DType type, int channels, int stride) {
        Tensor image = input(type, 2, 3, 6, 29 * stride + 2).conv(constant(type, channels, 3, 1, 1));
        ConvOptions options = ConvOptions.defaults().stride(1, stride);
        graph.output("y", image.conv(constant(type, 19, channels, 2, 3), options));
        assertAgreesOn(threaded(bits));
    }

    @Test
    void aTransposedOperandServesEveryDepth() {
        Shape shape = Shape.of(Dim.of(40), Dim.dynamic("depth"));
        graph.output(
                "y",
                graph.input("a", DType.F32, shape)
                        .matmul(graph.input("b", DType.F32, shape).transpose()));
        try (Program program = graph.compile(CpuDevices.of(threaded(256)))) {
            for (int depth : List.of(DEPTH, 9, 1, 0)) {
                List.of("a", "b").forEach(name -> inputs.put(name, Values.SMALL.draw(random, DType.F32, 40, depth)));
                assertAgrees(program);
            }
        }
    }

    /** Runs of 9 and of 3 are copied as whole vectors, except at the very end of the image. */
    @ParameterizedTest
    @CsvSource({"512, F32, 3", "256, F64, 1", "0, F32, 3"})
    void shortRunsAreFetchedWhole(int bits, DType type, int channels) {
        Tensor image = input(type, 2, 21, 31, channels).permute(0, 3, 1, 2);
        graph.output("y", image.conv(constant(type, 20, channels, 3, 3)));
        assertAgreesOn(threaded(bits));
    }
}
