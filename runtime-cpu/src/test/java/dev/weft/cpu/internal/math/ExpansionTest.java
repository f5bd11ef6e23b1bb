package dev.weft.cpu.internal.math;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks the expansions themselves, including what a machine without FMA would compute. */
class ExpansionTest {
    static Stream<Arguments> expansions() {
        return Stream.of(DType.F32, DType.F64)
                .flatMap(dtype -> Stream.of(Fn.values())
                        .filter(fn -> fn.compareTo(Fn.FLOOR) >= 0 && fn.compareTo(Fn.SIGMOID) <= 0 && fn != Fn.TAN)
                        .map(fn -> Arguments.of(fn, dtype)));
    }

    @ParameterizedTest
    @MethodSource("expansions")
    void staysWithinFourUlpWithoutFusedMultiplyAdd(Fn fn, DType dtype) {
        ExpansionEvaluator expansion = new ExpansionEvaluator(fn, dtype, false);
        OptionalDouble limit = ElementaryFunctions.limit(fn, dtype);
        for (double x : TestArguments.of(dtype, dtype == DType.F32 ? 3000 : 50, 7)) {
            double result = expansion.apply(x);
            if (limit.isEmpty()) {
                assertThat(Ulps.error(fn, dtype, x, result)).as("%s(%s)", fn, x).isLessThanOrEqualTo(4);
            } else if (Math.abs(x) < limit.getAsDouble()) {
                // Without FMA the reduction leaves a tiny absolute error, which shows only beside a zero of the
                // function.
                double truth = fn == Fn.SIN ? Math.sin(x) : Math.cos(x);
                double unit = dtype == DType.F32 ? Math.ulp(0.5f) : Math.ulp(0.5);
                assertThat(Math.abs(result - truth)).as("%s(%s)", fn, x).isLessThanOrEqualTo(4 * unit);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"F32", "F64"})
    void boundedFunctionsReachTheirBoundsAndNeverPassThem(DType dtype) {
        for (Fn fn : List.of(Fn.ERF, Fn.TANH, Fn.SIGMOID)) {
            ExpansionEvaluator expansion = new ExpansionEvaluator(fn, dtype, true);
            assertThat(DoubleStream.of(TestArguments.of(dtype, 5000, 3))
                            .map(expansion::apply)
                            .filter(y -> Math.abs(y) > 1))
                    .isEmpty();
            assertThat(expansion.apply(50)).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"F32", "F64"})
    void simpleValuesAreExact(DType dtype) {
        assertThat(new ExpansionEvaluator(Fn.EXP, dtype, true).apply(0)).isEqualTo(1);
        assertThat(new ExpansionEvaluator(Fn.EXP, dtype, true).apply(-1e4)).isEqualTo(0);
        assertThat(new ExpansionEvaluator(Fn.COS, dtype, true).apply(0)).isEqualTo(1);
        assertThat(new ExpansionEvaluator(Fn.SIN, dtype, true).apply(Math.PI / 2))
                .isEqualTo(1);
        assertThat(new ExpansionEvaluator(Fn.LOG, dtype, true).apply(1)).isEqualTo(0);
    }

    @Test
    void theHotFunctionsStayShort() {
        assertThat(new ExpansionEvaluator(Fn.EXP, DType.F32, true).operations()).isLessThanOrEqualTo(18);
        assertThat(new ExpansionEvaluator(Fn.ERF, DType.F32, true).operations()).isLessThanOrEqualTo(17);
        assertThat(new ExpansionEvaluator(Fn.TANH, DType.F32, true).operations())
                .isLessThanOrEqualTo(19);
    }

    @Test
    void powFollowsC() {
        assertThat(ScalarMath.pow(1, Double.NaN)).isEqualTo(1);
        assertThat(ScalarMath.pow(-1, Double.NEGATIVE_INFINITY)).isEqualTo(1);
        assertThat(ScalarMath.pow(Float.NaN, 0f)).isEqualTo(1);
        assertThat(ScalarMath.pow(-2f, 3f)).isEqualTo(-8);
        assertThat(ScalarMath.pow(-2, 0.5)).isNaN();
        assertThat(ScalarMath.pow(-0.0, -3)).isEqualTo(Double.NEGATIVE_INFINITY);
    }
}
