package dev.weft.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Graph;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.conformance.catalog.Catalog;
import dev.weft.conformance.catalog.Operands;
import dev.weft.conformance.catalog.Operation;
import dev.weft.internal.array.NdArrays;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.reference.Interpreter;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Checks the reference interpreter, and the DSL's compositions on it, against NumPy and PyTorch. The values come from
 * {@code tests/fixtures/operations.py}, which describes the file.
 */
class FixturesTest {
    private static final int ULPS = 4;

    /** Roundings allowed to a composition, each relative to the larger of the result and {@link #TYPICAL_TERM}. */
    private static final int ROUNDINGS = 8;

    private static final double TYPICAL_TERM = 4;

    private static final Map<String, List<String>> POOLS = new HashMap<>();
    private static final Map<String, List<Fixture>> FIXTURES = new HashMap<>();

    private record Fixture(String pool, DType type, int variant, String agreement, NdArray expected) {}

    @BeforeAll
    static void read() throws IOException {
        try (InputStream in = new GZIPInputStream(FixturesTest.class.getResourceAsStream("operations.tsv.gz"))) {
            new String(in.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .map(line -> line.split("\t", -1))
                    .forEach(cells -> {
                        if (cells[0].equals("pool")) {
                            POOLS.put(cells[1] + cells[2], words(cells[3]));
                            return;
                        }
                        long[] shape = words(cells[6]).stream()
                                .mapToLong(Long::parseLong)
                                .toArray();
                        NdArray expected = parse(DType.parse(cells[5]), words(cells[7]), shape);
                        FIXTURES.computeIfAbsent(cells[0], name -> new ArrayList<>())
                                .add(new Fixture(
                                        cells[1],
                                        DType.parse(cells[2]),
                                        Integer.parseInt(cells[3]),
                                        cells[4],
                                        expected));
                    });
        }
    }

    @TestFactory
    Stream<DynamicTest> agreesOnEveryType() {
        return Catalog.all().stream()
                .filter(operation -> !operation.family().equals(Catalog.RANDOM))
                .map(operation -> DynamicTest.dynamicTest(operation.name(), () -> check(operation)));
    }

    private static void check(Operation operation) {
        List<Fixture> fixtures = FIXTURES.getOrDefault(operation.name(), List.of()).stream()
                .filter(fixture -> operation.supports(fixture.type()))
                .toList();
        assertThat(fixtures.stream().map(Fixture::type).distinct())
                .as("types with a fixture")
                .containsExactlyElementsOf(Arrays.stream(DType.values())
                        .filter(operation::supports)
                        .toList());
        assertThat(fixtures.stream()
                        .flatMap(fixture -> differences(fixture, compute(operation, fixture))
                                .limit(1)))
                .as(operation.name())
                .isEmpty();
    }

    private static NdArray compute(Operation operation, Fixture fixture) {
        Graph graph = new Graph();
        Operands operands = new Operands(
                graph,
                fixture.type(),
                fixture.variant(),
                Operands.SMALLEST,
                request -> graph.constant(operand(fixture, request)));
        graph.output("y", operation.recipe().apply(operands));
        return Interpreter.run((IrGraph) graph.source(), Map.of()).get("y");
    }

    private static NdArray operand(Fixture fixture, Operands.Request request) {
        long[] shape = request.lengths();
        long start = 17L * request.ordinal();
        long end = start + LongStream.of(shape).reduce(1, (a, b) -> a * b);
        long bound = request.indexBound();
        if (bound > 0) {
            long[] indices = LongStream.range(start, end)
                    .map(i -> i * i % 23 % (2 * bound) - bound)
                    .toArray();
            return NdArrays.ofLongs(request.type(), indices, shape);
        }
        List<String> pool = POOLS.get(fixture.pool() + request.type());
        int parts = request.type().isComplex() ? 2 : 1;
        List<String> chosen = LongStream.range(parts * start, parts * end)
                .mapToObj(i -> pool.get((int) (i % pool.size())))
                .toList();
        return parse(request.type(), chosen, shape);
    }

    private static Stream<String> differences(Fixture fixture, NdArray actual) {
        NdArray expected = fixture.expected();
        String label = fixture.type() + ", " + fixture.pool() + " values, variant " + fixture.variant() + ": ";
        if (actual.dtype() != expected.dtype() || !Arrays.equals(actual.shape(), expected.shape())) {
            return Stream.of(label + actual + " instead of " + expected);
        }
        boolean whole = !actual.dtype().realType().isFloat();
        double[] got = actual.toDoubleArray();
        double[] wanted = expected.toDoubleArray();
        return IntStream.range(0, got.length)
                .filter(i -> whole ? actual.getLong(i) != expected.getLong(i) : !agree(fixture, got[i], wanted[i]))
                .mapToObj(i -> label + "value " + i + " is " + got[i] + ", not " + wanted[i]);
    }

    private static boolean agree(Fixture fixture, double got, double wanted) {
        DType type = fixture.expected().dtype().realType();
        double error = Math.abs(got - wanted);
        return Double.compare(got, wanted) == 0
                || (Double.isFinite(wanted)
                        && switch (fixture.agreement()) {
                            case "value" -> error == 0;
                            case "ulps" -> wanted != 0 && error <= (type.isHalf() ? 1 : ULPS) * ulp(type, wanted);
                            case "close" ->
                                error
                                        <= (type.isHalf() ? 1 : ROUNDINGS)
                                                * ulp(type, Math.max(Math.abs(wanted), TYPICAL_TERM));
                            default -> false;
                        });
    }

    private static double ulp(DType type, double value) {
        return switch (type) {
            case F16 -> Math.max(Math.ulp((float) value) * 0x1p13, 0x1p-24);
            case BF16 -> Math.ulp((float) value) * 0x1p16;
            case F32 -> Math.ulp((float) value);
            default -> Math.ulp(value);
        };
    }

    private static NdArray parse(DType type, List<String> words, long[] shape) {
        return type.realType().isFloat()
                ? NdArrays.ofDoubles(
                        type, words.stream().mapToDouble(Double::parseDouble).toArray(), shape)
                : NdArrays.ofLongs(
                        type,
                        words.stream()
                                .mapToLong(word -> new BigInteger(word).longValue())
                                .toArray(),
                        shape);
    }

    private static List<String> words(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split(" "));
    }
}
