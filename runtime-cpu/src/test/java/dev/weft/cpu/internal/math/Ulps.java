package dev.weft.cpu.internal.math;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import java.math.BigDecimal;
import java.math.MathContext;

/** Measures a result's error in units of the last place of the true value. */
final class Ulps {
    private Ulps() {}

    /** Returns the error, which is infinite where a zero, an infinity or NaN is due and something else came. */
    static double error(Fn fn, DType dtype, double argument, double result) {
        double rough = inDouble(fn, argument);
        double rounded = dtype == DType.F32 ? (float) rough : rough;
        if (!Double.isFinite(rounded)
                || !Double.isFinite(argument)
                || !Double.isFinite(result)
                || rough == 0
                || argument == 0
                || !fn.isElementary()) {
            return Double.compare(result, rounded) == 0 ? 0 : Double.POSITIVE_INFINITY;
        }
        return dtype == DType.F32
                ? Math.abs(result - rough) / unit(dtype, rough)
                : error(dtype, PreciseMath.apply(fn, argument), result);
    }

    static double error(DType dtype, BigDecimal truth, double result) {
        // Truncating keeps a value just below a power of two from being measured in the larger unit above it.
        double magnitude = truth.abs().doubleValue();
        double below = new BigDecimal(magnitude).compareTo(truth.abs()) > 0 ? Math.nextDown(magnitude) : magnitude;
        return new BigDecimal(result)
                .subtract(truth)
                .abs()
                .divide(new BigDecimal(unit(dtype, below)), MathContext.DECIMAL64)
                .doubleValue();
    }

    private static double unit(DType dtype, double truth) {
        return dtype == DType.F32 ? Math.max(Math.ulp(truth) * 0x1p29, Float.MIN_VALUE) : Math.ulp(truth);
    }

    /** Evaluates a function to a few ulp of a double, which is exact as far as a float can tell. */
    private static double inDouble(Fn fn, double x) {
        double a = Math.abs(x);
        return switch (fn) {
            case FLOOR -> Math.floor(x);
            case CEIL -> Math.ceil(x);
            case ROUND -> Math.rint(x);
            case EXP -> Math.exp(x);
            case EXPM1 -> Math.expm1(x);
            case LOG -> Math.log(x);
            case LOG1P -> Math.log1p(x);
            case SIN -> Math.sin(x);
            case COS -> Math.cos(x);
            case TAN -> Math.tan(x);
            case ASIN -> Math.asin(x);
            case ACOS -> Math.acos(x);
            case ATAN -> Math.atan(x);
            case SINH -> Math.sinh(x);
            case COSH -> Math.cosh(x);
            case TANH -> Math.tanh(x);
            case ASINH ->
                Math.copySign(
                        a > 1e100 ? Math.log(a) + Math.log(2) : Math.log1p(a + a * a / (1 + Math.sqrt(1 + a * a))), x);
            case ACOSH ->
                x < 1
                        ? Double.NaN
                        : x > 1e100 ? Math.log(x) + Math.log(2) : Math.log1p(x - 1 + Math.sqrt((x - 1) * (x + 1)));
            case ATANH -> Math.copySign(Math.log1p(2 * a / (1 - a)) / 2, x);
            case SIGMOID -> x < 0 ? Math.exp(x) / (1 + Math.exp(x)) : 1 / (1 + Math.exp(-x));
            case ERF -> a > 6 ? Math.signum(x) : erf(x);
            default -> throw new IllegalArgumentException(fn.toString());
        };
    }

    private static double erf(double x) {
        double sum = x;
        double term = x;
        for (int n = 1; Math.abs(term) > 1e-17 * Math.abs(sum); n++) {
            term *= 2 * x * x / (2 * n + 1);
            sum += term;
        }
        return 2 / Math.sqrt(Math.PI) * Math.exp(-x * x) * sum;
    }
}
