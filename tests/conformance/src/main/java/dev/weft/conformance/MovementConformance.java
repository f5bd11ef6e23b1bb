package dev.weft.conformance;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.F64;
import static dev.weft.array.DType.I32;
import static dev.weft.array.DType.I64;
import static dev.weft.conformance.Examples.FLOATS;
import static dev.weft.conformance.Examples.INTEGERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.array.NdArrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** The rules for views and indices on which libraries differ, and the faults that other compilers have had there. */
public abstract class MovementConformance extends Conformance {
    private final Examples examples = new Examples();

    @Test
    void paddingAndConcatenationDoNotPassThroughTheirProducers() {
        for (DType type : FLOATS) {
            Tensor x = examples.vector(type, 0, 1);
            examples.expectClose(x.exp().pad(0, 1, 1), 0, 1, Math.E, 0);
            examples.expectClose(
                    Tensor.concat(
                            0,
                            examples.vector(type, 5),
                            examples.vector(type, 1, 4).log()),
                    5,
                    0,
                    Math.log(4));
            examples.expect(x.add(1).recip().pad(0, 1, 0, 7).add(1).pad(0, 0, 1), 8, 2, 1.5, 0);
            examples.expect(x.sub(5).pad(0, 1, 1, -9).max(), -4);
            examples.expect(x.add(2).pad(0, 1, 1, 2).prod(), 24);
        }
        examples.check(device());
    }

    /** The second product reads one piece of the concat's buffer while it writes the other. */
    @Test
    void channelsThatShareABufferStayApart() {
        Tensor filters = examples.vector(F32, 1, 0, 1, 1).reshape(2, 2, 1, 1);
        Tensor first = examples.vector(F32, 1, 2, 3, 4).reshape(1, 2, 1, 2).conv(filters);
        Tensor mixing = examples.vector(F32, 1, 1, 1, 1, 1, 0, 0, 1).reshape(2, 4, 1, 1);
        examples.expect(
                Tensor.concat(1, first, first.conv(filters)).conv(mixing).add(first), 12, 20, 10, 16);
        examples.check(device());
    }

    @Test
    void stackedViewsKeepTheirOrder() {
        for (DType type : List.of(F32, DType.I8)) {
            Tensor column = examples.vector(type, 3, 5).reshape(2, 1);
            examples.expect(column.broadcastTo(2, 3).transpose().flatten(), 3, 5, 3, 5, 3, 5);
            for (Tensor x : List.of(
                    examples.vector(type, 0, 1, 2, 3, 4, 5),
                    examples.graph.arange(6).cast(type))) {
                examples.expect(x.reshape(2, 3).transpose().flatten().flip(), 5, 2, 4, 1, 3, 0);
                examples.expect(
                        x.reshape(2, 3).transpose().reshape(2, 3).roll(1, 1).slice(1, 0, 3, 2), 1, 3, 5, 2);
            }
        }
        examples.check(device());
    }

    @Test
    void negativeIndicesCountFromTheEnd() {
        Tensor data = examples.vector(F32, 10, 20, 30);
        for (DType type : INTEGERS.stream().filter(type -> !type.isUnsigned()).toList()) {
            examples.expect(data.gather(0, examples.repeated(type, -1, -3, 1)), 30, 10, 20);
            examples.expect(data.scatter(0, examples.vector(type, -1), examples.vector(F32, 7)), 10, 20, 7);
            examples.expect(examples.vector(type, -2).oneHot(3, F32), 0, 1, 0);
        }
        examples.check(device());
    }

    @Test
    void theLastOfDuplicatesWinsAndScatterAddTakesAll() {
        int count = 5000;
        Tensor indices = examples.vector(
                I32,
                IntStream.range(0, count).mapToDouble(i -> i % 2 == 0 ? 0 : -1).toArray());
        for (DType type : List.of(F32, F64, I64)) {
            Tensor data = examples.vector(type, 1, 2, 3);
            Tensor updates = examples.vector(
                    type, IntStream.range(0, count).asDoubleStream().toArray());
            examples.expect(data.scatter(0, indices, updates), 4998, 2, 4999);
            examples.expect(data.scatterAdd(0, indices, updates), 1 + 2499 * 2500, 2, 3 + 2500 * 2500);
            Tensor onePlace = indices.slice(0, 0, 1).broadcastTo(count);
            examples.expect(data.scatterAdd(0, onePlace, updates), 1 + 2500 * 4999, 2, 3);
            examples.expect(data.slice(0, 0, 1).scatterAdd(0, indices, updates), 1 + 2500 * 4999);
        }
        examples.check(device());
    }

    @TestFactory
    Stream<DynamicTest> anIndexOutOfRangeIsNamedWhateverFollows() {
        Map<String, BinaryOperator<Tensor>> uses = Map.of(
                "gather", (x, i) -> x.gather(0, i),
                "fused", (x, i) -> x.gather(0, i).exp().sum(),
                "sliced away", (x, i) -> x.gather(0, i).slice(0, 0, 1),
                "masked", (x, i) -> x.gather(0, i).maskedFill(i.ne(0), 0),
                "computed", (x, i) -> x.takeAlongAxis(0, i.flip().not().not()),
                "scatter", (x, i) -> x.scatter(0, i, x.slice(0, 0, 3)).select(0, 0),
                "scatterAdd", (x, i) -> x.scatterAdd(0, i, x.slice(0, 0, 3)),
                "oneHot", (x, i) -> i.oneHot(5, F32).matmul(x),
                "crossEntropy",
                        (x, i) -> Losses.crossEntropy(x.broadcastTo(3, 5), i).untyped());
        return new TreeMap<>(uses)
                .entrySet().stream()
                        .flatMap(use -> Stream.of(I64, DType.U64, DType.I8)
                                .filter(type -> type == I64 || use.getKey().equals("gather"))
                                .map(type -> DynamicTest.dynamicTest(
                                        use.getKey() + " by " + type, () -> refusesBadIndices(type, use.getValue()))));
    }

    private void refusesBadIndices(DType type, BinaryOperator<Tensor> use) {
        Graph graph = new Graph();
        graph.output("y", use.apply(graph.input("x", F32, 5), graph.input("i", type, 3)));
        NdArray x = Examples.array(F32, 1, 2, 3, 4, 5);
        try (Program program = graph.compile(device())) {
            Map<String, NdArray> good = Map.of("x", x, "i", Examples.array(type, 0, 4, 2));
            Map<String, NdArray> before = program.run(good);
            for (long bad :
                    type.bits() == 8 ? new long[] {5, -6, -128} : new long[] {5, -6, 1L << 32, Long.MIN_VALUE}) {
                NdArray indices = NdArrays.ofLongs(type, new long[] {0, bad, 2}, 3);
                assertThatThrownBy(() -> program.run(Map.of("x", x, "i", indices)))
                        .isInstanceOf(InvalidInputException.class)
                        .hasMessageContaining(
                                " " + (type.isUnsigned() ? Long.toUnsignedString(bad) : Long.toString(bad)) + " ");
            }
            assertThat(program.run(good)).isEqualTo(before);
        }
    }
}
