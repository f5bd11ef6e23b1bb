package dev.weft.conformance;

import static dev.weft.array.DType.BF16;
import static dev.weft.array.DType.BOOL;
import static dev.weft.array.DType.F16;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I32;
import static dev.weft.conformance.Examples.FLOATS;
import static dev.weft.conformance.Examples.INF;
import static dev.weft.conformance.Examples.NAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.AttentionOptions;
import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.array.NdArrays;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The rules for reductions, scans and attention on which libraries differ, and other compilers' faults there. */
public abstract class FoldConformance extends Conformance {
    private static final int SIDE = 37;

    private final Examples examples = new Examples();

    /** Row i has the mark at position i and at the end, so the first one meets every lane and the tail. */
    private Tensor marked(DType type, double mark) {
        double[] values = IntStream.range(0, SIDE * SIDE)
                .mapToDouble(i -> i % SIDE == i / SIDE || i % SIDE == SIDE - 1 ? mark : i % 5)
                .toArray();
        return examples.input(Examples.array(type, values).reshape(SIDE, SIDE));
    }

    private static double[] positions() {
        return IntStream.range(0, SIDE).asDoubleStream().toArray();
    }

    @Test
    void nanPropagatesThroughExtremesAndArgmaxGivesTheFirst() {
        for (DType type : FLOATS) {
            Tensor x = marked(type, NAN);
            List.of(
                            x.max(1),
                            x.min(0),
                            x.max(),
                            x.cummax(1).select(1, -2).slice(0, 0, -1),
                            x.cummin(0).select(0, -1))
                    .forEach(extreme -> examples.expect(extreme, NAN));
            examples.expect(x.argmax(1), positions());
            examples.expect(x.transpose().argmin(0), positions());
        }
        examples.check(device());
    }

    @Test
    void argmaxGivesTheFirstOfTies() {
        for (DType type : List.of(F32, BF16, DType.U8, DType.I64)) {
            examples.expect(marked(type, 9).argmax(1), positions());
        }
        examples.expect(marked(I32, -9).argmin(1), positions());
        examples.expect(examples.repeated(F32, -0.0, 0).argmax(0), 0);
        examples.expect(examples.repeated(F32, -INF).argmax(0), 0);
        examples.check(device());
    }

    @Test
    void scansKeepNaNsAndSignedZeros() {
        for (DType type : FLOATS) {
            examples.expect(examples.vector(type, 2, NAN, 7, 1).cummax(0), 2, NAN, NAN, NAN);
            examples.expect(examples.vector(type, -2, 3, 0, 5).cumprod(0), -2, -6, -0.0, -0.0);
            examples.expect(examples.repeated(type, -0.0).cumsum(0), -0.0);
        }
        examples.check(device());
    }

    @Test
    void halfFloatsAccumulateInSinglePrecision() {
        for (DType type : List.of(F16, BF16)) {
            Tensor ones = examples.vector(
                    type, IntStream.range(0, 70_000).mapToDouble(i -> 1).toArray());
            Tensor some = ones.slice(0, 0, 3000);
            examples.expect(ones.mean(), 1);
            examples.expect(some.sum(), 3000);
            examples.expect(some.reshape(-1, 1).broadcastTo(3000, 2).sum(0), 3000);
            examples.expect(some.matmul(some), 3000);
            examples.expect(
                    some.cumsum(0),
                    IntStream.rangeClosed(1, 3000).asDoubleStream().toArray());
            examples.expect(some.sub(1).softmax(0), 1 / 3000.0);
            examples.expect(some.mul(examples.vector(type, 256)).std(), 0);
            examples.expect(Losses.mse(ones, ones.neg()).untyped(), 4);
        }
        examples.check(device());
    }

    @Test
    void softmaxSurvivesLargeAndInfiniteScores() {
        for (DType type : FLOATS) {
            Tensor scores = examples.vector(type, 0, -INF, -20000, -20000, 20000, 0, -INF, -INF)
                    .reshape(4, 2);
            examples.expect(scores.softmax(1), 1, 0, 0.5, 0.5, 1, 0, NAN, NAN);
            examples.expectClose(scores.logSoftmax(1), 0, -INF, -Math.log(2), -Math.log(2), 0, -20000, NAN, NAN);
            examples.expectClose(scores.logsumexp(1), 0, Math.log(2) - 20000, 20000, -INF);
        }
        examples.check(device());
    }

    @Test
    void aFullyMaskedRowIsZeroInAttentionAndNaNWhenSpelledOut() {
        for (DType type : FLOATS) {
            Tensor queries = examples.input(NdArray.zeros(type, 1, 2, 4));
            Tensor keys = examples.input(NdArray.zeros(type, 1, 2, 4));
            Tensor values = examples.vector(type, 3, 5).reshape(1, 2, 1);
            Tensor added = examples.vector(type, -INF, -INF, -INF, 0).reshape(2, 2);
            Tensor visible = examples.vector(BOOL, 0, 0, 0, 1).reshape(2, 2);
            examples.expect(
                    queries.attention(keys, values, AttentionOptions.defaults().mask(added)), 0, 5);
            examples.expect(
                    queries.attention(
                            keys,
                            values,
                            AttentionOptions.defaults().mask(visible).causal()),
                    0,
                    5);
            examples.expect(
                    queries.matmul(keys.transpose(1, 2))
                            .mul(0.5)
                            .add(added)
                            .softmax(2)
                            .matmul(values),
                    NAN,
                    5);
        }
        examples.check(device());
    }

    @Test
    void emptyAxesGiveIdentities() {
        for (DType type : List.of(F32, F16, I32)) {
            Tensor x = examples.input(NdArray.zeros(type, 3, 0));
            examples.expect(x.sum(1), 0, 0, 0);
            examples.expect(x.prod(), 1);
            examples.expect(x.any(1), 0, 0, 0);
            examples.expect(x.all(1), 1, 1, 1);
            examples.expect(x.matmul(x.transpose()).add(1), 1);
            examples.expect(x.cumsum(1).pad(1, 1, 1, 7), 7);
        }
        examples.expect(examples.input(NdArray.zeros(F32, 0)).mean(), NAN);
        examples.check(device());
    }

    @Test
    void theMaximumOfAnEmptyAxisIsAnError() {
        Graph graph = new Graph();
        assertThatThrownBy(() -> graph.input("empty", F32, 0).max()).hasMessageContaining("empty");

        Graph dynamic = new Graph();
        dynamic.output("y", dynamic.input("x", F32, Shape.of(Dim.dynamic("n"))).max());
        try (Program program = dynamic.compile(device())) {
            assertThatThrownBy(() -> program.run(Map.of("x", NdArray.zeros(F32, 0))))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("empty");
        }
    }

    @Test
    void oneCompilationSumsEverySize() {
        Graph graph = new Graph();
        Tensor x = graph.input("x", F32, Shape.of(Dim.dynamic("n")));
        graph.output("sum", x.sum());
        graph.output("columns", x.unsqueeze(1).mul(graph.arange(3).cast(F32)).sum(0));
        ObservedBackend backend = new ObservedBackend(device().backend());
        try (Program program = graph.compile(Device.of(backend))) {
            int compiled = backend.compilations();
            for (int n = 0; n <= 500; n++) {
                double[] values = IntStream.rangeClosed(1, n).asDoubleStream().toArray();
                Map<String, NdArray> sums = program.run(Map.of("x", NdArrays.ofDoubles(F32, values, n)));
                float total = n * (n + 1) / 2f;
                assertThat(sums)
                        .as("size %d", n)
                        .containsEntry("sum", NdArray.scalar(total))
                        .containsEntry("columns", NdArray.of(new float[] {0, total, 2 * total}, 3));
            }
            assertThat(backend.compilations()).isEqualTo(compiled);
        }
    }
}
