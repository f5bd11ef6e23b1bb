package dev.weft.cpu.internal.math;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.size.Size;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Measures each elementary function through a compiled program, and holds it to the bound in
 * {@code docs/accuracy.md}. With {@code -Dweft.accuracy=thorough} it makes the long search that found those bounds,
 * and prints them.
 */
class AccuracyTest {
    private static final boolean THOROUGH = "thorough".equals(System.getProperty("weft.accuracy"));

    /** The functions of neural networks, for which the long search tries every f32 of moderate size. */
    private static final Set<Fn> HOT = EnumSet.of(Fn.EXP, Fn.TANH, Fn.ERF, Fn.SIGMOID);

    /** Odd, so that every run has a scalar tail. */
    private static final int BATCH = (1 << 16) + 7;

    static Stream<Arguments> unaryFunctions() {
        return Stream.of(Fn.values())
                .filter(fn -> fn.compareTo(Fn.FLOOR) >= 0 && fn.compareTo(Fn.SIGMOID) <= 0)
                .flatMap(fn -> Stream.of(Arguments.of(fn, DType.F32), Arguments.of(fn, DType.F64)));
    }

    @ParameterizedTest
    @MethodSource("unaryFunctions")
    void staysWithinItsDocumentedBound(Fn fn, DType dtype) throws IOException {
        Program program = compile(fn, dtype);
        int samples = dtype == DType.F32 ? (THOROUGH ? 4_000_000 : 20_000) : (THOROUGH ? 20_000 : 150);
        Worst worst = measure(program, fn, dtype, TestArguments.of(dtype, samples, 1));
        if (THOROUGH && dtype == DType.F32) {
            worst = worst.or(sweep(program, fn, 0, 1L << 31, 509));
            if (HOT.contains(fn)) {
                worst = worst.or(sweep(program, fn, Float.floatToIntBits(0x1p-8f), Float.floatToIntBits(128), 1));
            }
        }
        check(fn, dtype, worst);
    }

    @ParameterizedTest
    @EnumSource(names = {"F32", "F64"})
    void powStaysWithinItsDocumentedBound(DType dtype) throws IOException {
        SplittableRandom random = new SplittableRandom(2);
        double[] bases = DoubleStream.of(TestArguments.of(dtype, THOROUGH ? 20_000 : 150, 1))
                .filter(x -> x > 0 && x != 1 && Double.isFinite(x))
                .toArray();
        // Results range from the subnormals to just below overflow.
        double[] exponents = DoubleStream.of(bases)
                .map(x -> dtype == DType.F32
                        ? (float) (random.nextDouble(-103, 88) / Math.log(x))
                        : random.nextDouble(-744, 709) / Math.log(x))
                .toArray();
        double[] results = run(compile(Fn.POW, dtype), dtype, bases, exponents);
        Worst worst = Worst.NONE;
        for (int i = 0; i < bases.length; i++) {
            worst = worst.or(
                    new Worst(Ulps.error(dtype, PreciseMath.pow(bases[i], exponents[i]), results[i]), bases[i]));
        }
        check(Fn.POW, dtype, worst);
    }

    private record Worst(double ulps, double argument) {
        static final Worst NONE = new Worst(0, 0);

        Worst or(Worst other) {
            return other.ulps > ulps ? other : this;
        }
    }

    private static void check(Fn fn, DType dtype, Worst worst) throws IOException {
        if (THOROUGH) {
            System.out.printf(Locale.ROOT, "%s %s: %.3f ulp at %s%n", fn, dtype, worst.ulps(), worst.argument());
        }
        String page = Files.readString(Path.of(System.getProperty("weft.root"), "docs", "accuracy.md"));
        Matcher row = Pattern.compile("\\| `" + fn + "` \\| ([\\d.]+) \\| ([\\d.]+) \\|")
                .matcher(page);
        assertThat(row.find()).as("the page has a row for %s", fn).isTrue();
        double documented = Double.parseDouble(row.group(dtype == DType.F32 ? 1 : 2));
        assertThat(documented).isLessThanOrEqualTo(4);
        assertThat(worst.ulps()).as("%s(%s) in %s", fn, worst.argument(), dtype).isLessThanOrEqualTo(documented);
    }

    /** Tries evenly spaced bit patterns of f32, with both signs. */
    private static Worst sweep(Program program, Fn fn, long from, long to, int stride) {
        Worst worst = Worst.NONE;
        for (long start = from; start < to; start += (long) BATCH * stride) {
            double[] arguments = new double[(int) Math.min(BATCH, (to - start - 1) / stride + 1)];
            for (int sign : new int[] {0, Integer.MIN_VALUE}) {
                long first = start;
                Arrays.setAll(arguments, i -> Float.intBitsToFloat((int) (first + (long) i * stride) | sign));
                worst = worst.or(measure(program, fn, DType.F32, arguments));
            }
        }
        return worst;
    }

    private static Worst measure(Program program, Fn fn, DType dtype, double[] arguments) {
        double[] results = run(program, dtype, arguments);
        Worst worst = Worst.NONE;
        for (int i = 0; i < arguments.length; i++) {
            double error = Ulps.error(fn, dtype, arguments[i], results[i]);
            if (error > worst.ulps()) {
                worst = new Worst(error, arguments[i]);
            }
        }
        return worst;
    }

    private static Program compile(Fn fn, DType dtype) {
        GraphBuilder builder = new GraphBuilder();
        Node[] operands = new Node[fn.arity()];
        Arrays.setAll(operands, i -> builder.input("x" + i, dtype, List.of(Size.symbol("n"))));
        return Graph.of(builder.build(Map.of("y", builder.map(fn, operands)), Map.of()))
                .compile();
    }

    private static double[] run(Program program, DType dtype, double[]... operands) {
        Map<String, NdArray> inputs = new HashMap<>();
        for (double[] values : operands) {
            NdArray wide = NdArray.of(values, values.length);
            inputs.put("x" + inputs.size(), dtype == DType.F32 ? NdArray.of(wide.toFloatArray(), values.length) : wide);
        }
        return program.run(inputs).get("y").toDoubleArray();
    }
}
