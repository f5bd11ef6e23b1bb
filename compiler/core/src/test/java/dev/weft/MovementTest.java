package dev.weft;

import static dev.weft.Evaluation.counting;
import static dev.weft.Evaluation.evaluate;
import static dev.weft.Evaluation.indices;
import static dev.weft.Evaluation.values;
import static dev.weft.Evaluation.vector;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.F64;
import static dev.weft.array.DType.I32;
import static dev.weft.array.DType.I64;
import static dev.weft.array.DType.I8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import dev.weft.shape.Unnamed;
import java.util.Arrays;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Views, indexing and creation, with fixed and with dynamic sizes. */
class MovementTest {
    private static final long[] BOUNDS = {Long.MIN_VALUE, -7, -3, -1, 0, 1, 2, 4, 7, Integer.MAX_VALUE, Long.MAX_VALUE};

    private final Graph g = new Graph();

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, -1, -2, Long.MAX_VALUE, Long.MIN_VALUE})
    void slicesArePythons(long step) {
        for (long start : BOUNDS) {
            for (long end : BOUNDS) {
                assertAtEachLength(x -> x.slice(0, start, end, step), length -> pythonSlice(length, start, end, step));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 1, -1, 3, -8, 100, Long.MIN_VALUE})
    void rollsWrapAround(long shift) {
        assertAtEachLength(
                x -> x.roll(0, shift),
                length -> LongStream.range(0, length)
                        .map(i -> Math.floorMod(i - Math.floorMod(shift, length), length))
                        .toArray());
    }

    @Test
    void neighbouringSlicesHaveOneLength() {
        Tensor x = g.input("x", I64, Shape.of(Dim.dynamic("n")));
        assertThat(x.slice(0, 1, Long.MAX_VALUE).shape())
                .isEqualTo(x.slice(0, 0, -1).shape());
    }

    @Test
    void dynamicSizesTakePartInArithmetic() {
        Dim<Unnamed> n = Dim.dynamic("n");
        Tensor x = g.input("x", F64, Shape.of(n, Dim.of(2)));
        Tensor joined = Tensor.concat(0, x, x.slice(0, Dim.of(1), n)).reshape(-1);
        assertThat(joined.dim(0)).isEqualTo(n.times(4).minus(2));
        NdArray input = NdArray.of(new double[] {1, 2, 3, 4}, 2, 2);
        assertThat(evaluate(joined.mul(g.size(n).cast(F64).untyped()), Map.of("x", input))
                        .toDoubleArray())
                .containsExactly(2, 4, 6, 8, 6, 8);
        assertThat(evaluate(x.split(0, 2).get(1), Map.of("x", input)).toDoubleArray())
                .containsExactly(3, 4);
    }

    @Test
    void updatesReplaceARange() {
        Tensor x = counting(g, 2, 4);
        Tensor update = vector(g, -1, -2).reshape(1, 2);
        assertThat(values(x.sliceUpdate(1, -2, update))).containsExactly(0, 1, -1, -2, 4, 5, -1, -2);
        assertThat(values(x.sliceUpdate(1, 1, 2, update))).containsExactly(0, -1, 2, -2, 4, -1, 6, -2);
    }

    @Test
    void indicesReplaceOrRemoveAnAxis() {
        Tensor x = counting(g, 2, 3, 2);
        Tensor gathered = x.gather(1, indices(g, 2, -3).reshape(2, 1));
        assertThat(gathered.shape()).isEqualTo(Shape.of(2, 2, 1, 2));
        assertThat(values(gathered)).containsExactly(4, 5, 0, 1, 10, 11, 6, 7);
        assertThat(values(x.select(1, indices(g, 2, 0)))).containsExactly(4, 5, 6, 7);
        assertThat(values(x.select(-2, -1))).containsExactly(4, 5, 10, 11);
        assertThat(values(x.takeAlongAxis(1, indices(g, 0, 2).reshape(1, 1, 2))))
                .containsExactly(0, 5, 6, 11);
        assertThat(values(indices(g, 1, -1).oneHot(3, I8))).containsExactly(0, 1, 0, 0, 0, 1);
    }

    @Test
    void scatterKeepsTheLastAndScatterAddKeepsAll() {
        Tensor positions = indices(g, 1, -2, 0);
        assertThat(values(g.ones(F64, 3).scatter(0, positions, vector(g, 5, 6, 7))))
                .containsExactly(7, 6, 1);
        assertThat(values(g.ones(F64, 3).scatterAdd(0, positions, vector(g, 5, 6, 7))))
                .containsExactly(8, 12, 1);
    }

    @Test
    void aBadIndexFailsEvenWhereNothingIsTaken() {
        Tensor taken = g.zeros(F32, 3, 0).gather(0, indices(g, 17));
        assertThatThrownBy(() -> values(taken))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("17");
    }

    @Test
    void createdTensorsMatchNumPy() {
        assertThat(values(g.arange(5, -2, -3))).containsExactly(5, 2, -1);
        assertThat(values(g.arange(5, 2, 1))).isEmpty();
        assertThat(values(g.arange(F32, 0, 1, 0.25))).containsExactly(0, 0.25, 0.5, 0.75);
        assertThat(values(g.eye(I32, 2, 3))).containsExactly(1, 0, 0, 0, 1, 0);
        assertThat(values(g.upperTriangle(F32, Shape.of(2, 3), 7, 1))).containsExactly(0, 7, 7, 0, 0, 7);
        assertThat(values(g.lowerTriangle(F32, Shape.of(3, 2), 7, -1))).containsExactly(0, 0, 7, 0, 7, 7);
    }

    @Test
    void aConstantKeepsTheValuesThatItWasGiven() {
        double[] array = new double[100];
        Tensor before = g.constant(NdArray.of(array, 100));
        Arrays.fill(array, 1);
        assertThat(values(g.constant(NdArray.of(array, 100)).sub(before))).containsOnly(1);
    }

    /** Applies a view to 0, 1, 2 and so on, recorded once with a dynamic length and once for each fixed one. */
    private static void assertAtEachLength(UnaryOperator<Tensor> view, IntFunction<long[]> expected) {
        Tensor dynamic = view.apply(new Graph().input("x", I64, Shape.of(Dim.dynamic("n"))));
        for (int length = 0; length <= 5; length++) {
            NdArray input = NdArray.of(LongStream.range(0, length).toArray(), length);
            assertThat(evaluate(dynamic, Map.of("x", input)).toLongArray()).containsExactly(expected.apply(length));
            assertThat(evaluate(view.apply(new Graph().arange(length)), Map.of())
                            .toLongArray())
                    .containsExactly(expected.apply(length));
        }
    }

    private static long[] pythonSlice(int length, long start, long end, long step) {
        LongUnaryOperator clip = bound -> Math.max(
                step > 0 ? 0 : -1, Math.min(bound < 0 ? bound + length : bound, step > 0 ? length : length - 1));
        long first = clip.applyAsLong(start);
        long stop = clip.applyAsLong(end);
        return LongStream.range(0, length)
                .map(i -> step > 0 ? i : length - 1 - i)
                .filter(i -> (step > 0 ? first <= i && i < stop : stop < i && i <= first) && (i - first) % step == 0)
                .toArray();
    }
}
