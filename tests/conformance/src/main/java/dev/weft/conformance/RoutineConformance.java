package dev.weft.conformance;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.F64;
import static dev.weft.array.DType.I32;
import static dev.weft.array.DType.I64;
import static dev.weft.conformance.Examples.INF;
import static dev.weft.conformance.Examples.NAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Side;
import dev.weft.SortOrder;
import dev.weft.Tensor;
import dev.weft.TopK;
import dev.weft.Unique;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.conformance.random.GraphTrial;
import dev.weft.conformance.random.Values;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.array.NdArrays;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.RoutineKind;
import dev.weft.internal.size.Size;
import dev.weft.io.WeftFile;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The rules of sorting, selecting and Fourier transforms, at the lengths where a backend changes its method. */
public abstract class RoutineConformance extends Conformance {
    private static final Shape ROWS = Shape.of(Dim.dynamic("rows"), Dim.dynamic("n"));

    private final SplittableRandom random = new SplittableRandom(seed());
    private final Graph graph = new Graph();

    /** Returns a length at which one row is divided among threads, and outgrows their caches. */
    protected int longRow() {
        return 70_001;
    }

    @Test
    void sortsAreStableAndNanIsTheLargest() {
        Examples examples = new Examples();
        Tensor x = examples.vector(F32, 0.0, NAN, -0.0, 2, -INF, -NAN, 2, INF, 0.0);
        examples.expect(x.sort(0), -INF, 0.0, -0.0, 0.0, 2, 2, INF, NAN, NAN);
        examples.expectIntegers(x.argsort(0), 4, 0, 2, 8, 3, 6, 7, 1, 5);
        examples.expectIntegers(x.argsort(0, SortOrder.DESCENDING), 1, 5, 7, 3, 6, 0, 2, 8, 4);
        examples.expectIntegers(x.topK(0, 4).indices(), 1, 5, 7, 3);
        examples.expectIntegers(x.sort(0).searchSorted(x), 1, 7, 1, 4, 0, 7, 4, 6, 1);
        examples.expectIntegers(x.sort(0).searchSorted(x, Side.RIGHT), 4, 9, 4, 6, 1, 9, 6, 7, 4);
        examples.expect(x.median(), NAN);
        examples.expect(examples.vector(F32, 3e38, 1, 3e38, 3e38).median(), 3e38);
        examples.check(device());
    }

    @ParameterizedTest
    @EnumSource(names = {"F32", "F64", "I32", "I64"})
    void sortsAndSelectsRowsOfAnyLength(DType type) {
        Tensor x = graph.input("x", type, ROWS);
        SortOrder order = type == F32 || type == I64 ? SortOrder.DESCENDING : SortOrder.ASCENDING;
        output("all", x.along(1).topK(x.dim(1), order));
        output("few", x.along(1).topK(x.dim(1).min(9), order));
        output("half", x.along(1).topK(x.dim(1).floorDiv(2), order));
        List<NdArray> inputs = new ArrayList<>();
        for (long[] shape : new long[][] {{0, 5}, {3, 0}, {1, 1}, {70, 33}, {3, 1024}, {2, 2049}}) {
            inputs.add(Values.values()[inputs.size() % 3].draw(random, type, shape));
        }
        inputs.add(Values.EXTREME.draw(random, type, 1, longRow()));
        assertAgreesOn(inputs);
    }

    @Test
    void sortsLongRowsThatAreOrderedCrowdedOrFullOfTies() {
        Tensor x = graph.input("x", F32, ROWS);
        output("all", x.along(1).topK(x.dim(1), SortOrder.ASCENDING));
        output("some", x.topK(1, 100));
        output("few", x.topK(1, 9));
        double[] steps = IntStream.range(0, 2 * longRow())
                .mapToDouble(i -> Math.abs(i - longRow()) >> 1)
                .toArray();
        double[] crowded = IntStream.range(0, longRow())
                .mapToDouble(i -> i % 50 == 0 ? i % 100 * 1e30 - 1e30 : 1 + random.nextInt(5000) * 0x1p-23)
                .toArray();
        assertAgreesOn(List.of(
                NdArrays.ofDoubles(F32, steps, 2, longRow()),
                NdArrays.ofDoubles(F32, crowded, 1, longRow()),
                Values.SMALL.draw(random, F32, 1, longRow()),
                NdArray.zeros(F32, 1, longRow())));
    }

    @ParameterizedTest
    @EnumSource(names = {"C64", "C128"})
    void transformsRowsOfAnyLength(DType type) {
        Tensor x = graph.input("x", type, ROWS);
        graph.output("spectrum", x.fft(1));
        graph.output("one side", x.real().rfft(1));
        assertAgreesOn(Stream.of(1, 2, 3, 5, 8, 31, 37, 77, 94, 120, 400, 509)
                .map(length -> Values.ORDINARY.draw(random, type, length % 3 + 1, length))
                .toList());
    }

    /** The reference takes n * n steps, but an impulse's spectrum is known. */
    @Test
    void transformsLongRowsWithLargePrimeFactors() {
        Tensor x = graph.input("x", F64, Shape.of(Dim.dynamic("n")));
        graph.output("spectrum", x.rfft(0));
        graph.output("by halves", x.along(0).rfft(x.dim(0).times(2)).slice(0, 0, Long.MAX_VALUE, 2));
        graph.output("again", x.along(0).rfft().along(0).irfft(x.dim(0)));
        try (Program program = graph.compile(device())) {
            for (int length : List.of(longRow(), Integer.highestOneBit(longRow()))) {
                double[] impulse = new double[length];
                impulse[1234] = 1;
                Map<String, NdArray> outputs = program.run(Map.of("x", NdArray.of(impulse, length)));
                double[] spectrum = IntStream.range(0, length / 2 * 2 + 2)
                        .mapToDouble(i -> Math.cos(Math.PI * (2.0 * (i / 2 * 1234L % length) / length + i % 2 / 2.0)))
                        .toArray();
                assertThat(largestError(outputs, "spectrum", spectrum)).isLessThan(1e-13);
                assertThat(largestError(outputs, "by halves", spectrum)).isLessThan(1e-13);
                assertThat(largestError(outputs, "again", impulse)).isLessThan(1e-13);
            }
        }
    }

    @Test
    void listsTheTruePositionsWhateverTheCount() {
        Tensor mask = graph.input("x", DType.BOOL, Shape.of(Dim.dynamic("n")));
        for (Size count : List.of(mask.node().dim(0), Size.of(700))) {
            graph.output("first " + count, routine(RoutineKind.COMPACT, count, mask));
        }
        assertAgreesOn(Stream.of(0, 1, 1025, longRow())
                .map(length -> Values.SMALL.draw(random, DType.BOOL, length))
                .toList());
    }

    @Test
    void filtersToAnyLength() {
        Tensor x = graph.input("x", F32, ROWS);
        Tensor positive = x.gt(0);
        graph.output("where", positive.nonZero());
        graph.output("sum", x.maskedSelect(positive).add(x.square().maskedSelect(positive)));
        graph.output("rows", x.compress(0, positive.any(1)));
        graph.output("counts", x.unique().counts());
        graph.output("first rows", positive.unique(0).indices());
        assertAgreesOn(List.of(
                Values.SMALL.draw(random, F32, 40, 5),
                NdArray.zeros(F32, 3, 2),
                NdArray.zeros(F32, 0, 3),
                NdArray.zeros(F32, 3, 0),
                Values.SMALL.draw(random, F32, 9, 1)));
    }

    @Test
    void uniqueHasOneNanAndOneZero() {
        Examples examples = new Examples();
        Unique<Tensor, Tensor> found =
                examples.vector(F32, NAN, -0.0, 3, 0.0, NAN, 3, 3).unique();
        examples.expect(found.values(), -0.0, 3, NAN);
        examples.expectIntegers(found.indices(), 1, 2, 0);
        examples.expectIntegers(found.inverse(), 2, 0, 1, 0, 2, 1, 1);
        examples.expectIntegers(found.counts(), 2, 3, 2);
        examples.check(device());
    }

    @Test
    void suppressesBoxesAsTheReferenceDoes() {
        Tensor low = graph.input("low", F32, Shape.of(Dim.of(2), Dim.dynamic("n"), Dim.of(2)));
        Tensor boxes = Tensor.concat(2, low.mul(8), low.mul(8).add(low.flip(1).add(2)));
        Tensor scores = graph.input("scores", F32, Shape.of(Dim.of(2), Dim.of(2), Dim.dynamic("n")));
        Tensor limit = graph.input("limit", I64).untyped();
        Tensor bounds = graph.input("bounds", F32, 2);
        Size count = low.node().dim(1);
        Tensor chosen =
                routine(RoutineKind.SUPPRESS, count, boxes, scores, limit, bounds.select(0, 0), bounds.select(0, 1));
        assertThat(chosen.dtype()).isEqualTo(I32);
        graph.output("chosen", chosen);
        assertRuns(List.of(
                detections(Values.ORDINARY, 600, 1000, 0.1f, Float.NaN),
                detections(Values.ORDINARY, 600, 150, 0.5f, -0.5f),
                detections(Values.SMALL, 300, 300, 0, 0),
                detections(Values.EXTREME, 300, 300, 0.25f, Float.NaN),
                detections(Values.SMALL, 9, -1, 0.5f, 0)));
    }

    @Test
    void refusesWhatDoesNotFit() {
        Tensor x = graph.input("x", F32, ROWS);
        assertThatThrownBy(() -> x.searchSorted(x.flatten())).hasMessageContainingAll("searchSorted", "[rows, n]");
        assertThatThrownBy(() -> x.compress(0, x.gt(0))).hasMessageContainingAll("compress", "must be a vector");
        assertThatThrownBy(() -> x.maskedSelect(x)).hasMessageContainingAll("maskedSelect", "a bool mask");
        assertThatThrownBy(() -> x.fft(1, 0)).hasMessageContainingAll("fft", "at least 1");
        output("top", x.topK(1, 5));
        try (Program program = graph.compile(device())) {
            assertThatThrownBy(() -> program.run(Map.of("x", NdArray.zeros(F32, 2, 4))))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContainingAll("topK: cannot take 5 elements from axis 1", "4");
        }
    }

    private Map<String, NdArray> detections(Values values, int boxes, long limit, float overlap, float leastScore) {
        return Map.of(
                "low", values.draw(random, F32, 2, boxes, 2),
                "scores", values.draw(random, F32, 2, 2, boxes),
                "limit", NdArray.scalar(limit),
                "bounds", NdArray.of(new float[] {overlap, leastScore}, 2));
    }

    private Tensor routine(RoutineKind kind, Size count, Tensor... operands) {
        List<Node> nodes = Stream.of(operands).map(Tensor::node).toList();
        return graph.wrap(graph.builder()
                .routine(kind, Map.of(RoutineKind.COUNT, count), nodes)
                .get(0));
    }

    private void output(String name, TopK<Tensor> first) {
        graph.output(name, first.values());
        graph.output(name + " from", first.indices());
    }

    private void assertAgreesOn(List<NdArray> inputs) {
        assertRuns(inputs.stream().map(x -> Map.of("x", x)).toList());
    }

    private void assertRuns(List<Map<String, NdArray>> runs) {
        List<GraphTrial.Run> all = runs.stream()
                .map(inputs -> new GraphTrial.Run(inputs, Map.of()))
                .toList();
        assertThat(new GraphTrial((IrGraph) reloaded().source(), 0, all).failureOn(device()))
                .isEmpty();
    }

    /** Each routine, with its options, also goes through a file. */
    private Graph reloaded() {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try {
            WeftFile.write(file, graph);
            return WeftFile.read(new ByteArrayInputStream(file.toByteArray()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static double largestError(Map<String, NdArray> outputs, String name, double[] expected) {
        double[] actual = Objects.requireNonNull(outputs.get(name)).toDoubleArray();
        assertThat(actual).hasSameSizeAs(expected);
        return IntStream.range(0, actual.length)
                .mapToDouble(i -> Math.abs(actual[i] - expected[i]))
                .max()
                .orElseThrow();
    }
}
