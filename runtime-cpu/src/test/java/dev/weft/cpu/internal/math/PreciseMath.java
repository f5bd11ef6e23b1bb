package dev.weft.cpu.internal.math;

import static java.math.BigDecimal.ONE;

import dev.weft.internal.graph.Fn;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.function.BiFunction;

/** The elementary functions to about 30 digits, from their series. It shares nothing with the code under test. */
final class PreciseMath {
    private static final MathContext DIGITS = new MathContext(40);
    private static final BigDecimal TWO = BigDecimal.valueOf(2);
    private static final BigDecimal HALF = new BigDecimal("0.5");
    private static final BigDecimal SMALL = new BigDecimal("0.01");

    /** Enough digits to reduce the largest double. */
    private static final MathContext WIDE = new MathContext(380);

    /** By Machin's formula. */
    private static final BigDecimal PI = oddSeries(ONE.divide(BigDecimal.valueOf(5), WIDE), -1, WIDE)
            .multiply(BigDecimal.valueOf(16))
            .subtract(oddSeries(ONE.divide(BigDecimal.valueOf(239), WIDE), -1, WIDE)
                    .multiply(BigDecimal.valueOf(4)));

    private static final BigDecimal HALF_PI = PI.multiply(HALF);
    private static final BigDecimal ROOT_PI = sqrt(PI);

    private PreciseMath() {}

    /** Evaluates a function where its result is finite and not zero. */
    static BigDecimal apply(Fn fn, double argument) {
        BigDecimal x = new BigDecimal(argument);
        BigDecimal a = x.abs();
        BigDecimal sign = BigDecimal.valueOf(x.signum());
        return switch (fn) {
            case EXP -> exp(x);
            case EXPM1 -> expm1(saturate(x, 1000));
            case LOG -> log(x);
            case LOG1P -> log1p(x);
            case SINH -> expm1(x).subtract(expm1(x.negate())).multiply(HALF);
            case COSH -> exp(x).add(exp(x.negate())).multiply(HALF);
            case TANH -> {
                BigDecimal m = expm1(saturate(x, 100).multiply(TWO));
                yield divide(m, m.add(TWO));
            }
            case SIGMOID -> divide(ONE, ONE.add(exp(saturate(x, 1000).negate()), DIGITS));
            case ASINH ->
                log1p(a.add(divide(a.pow(2), ONE.add(sqrt(a.pow(2).add(ONE)))))).multiply(sign);
            case ACOSH -> log1p(x.subtract(ONE).add(sqrt(x.pow(2).subtract(ONE))));
            case ATANH ->
                log1p(divide(a.multiply(TWO), ONE.subtract(a))).multiply(HALF).multiply(sign);
            case ERF -> erf(saturate(x, 8).round(DIGITS));
            case SIN -> sin(x);
            case COS -> sin(x.add(HALF_PI));
            case TAN -> divide(sin(x), sin(x.add(HALF_PI)));
            case ATAN -> atan(x);
            case ASIN -> asin(x);
            case ACOS -> HALF_PI.subtract(asin(x));
            default -> throw new IllegalArgumentException(fn.toString());
        };
    }

    /** Raises a positive base to a power. */
    static BigDecimal pow(double base, double exponent) {
        return exp(log(new BigDecimal(base)).multiply(new BigDecimal(exponent)));
    }

    private static BigDecimal exp(BigDecimal x) {
        return x.signum() < 0 ? divide(ONE, exp(x.negate())) : expm1(x).add(ONE, DIGITS);
    }

    private static BigDecimal expm1(BigDecimal x) {
        if (x.abs().compareTo(SMALL) > 0) {
            BigDecimal half = expm1(x.multiply(HALF, DIGITS));
            return half.multiply(half.add(TWO, DIGITS), DIGITS);
        }
        return series(x, DIGITS, (term, n) -> divide(term.multiply(x), BigDecimal.valueOf(n + 1L)));
    }

    /** One step of Halley's method triples the digits of a double's estimate. */
    private static BigDecimal log(BigDecimal x) {
        if (x.subtract(ONE).abs().compareTo(SMALL) < 0) {
            return log1p(x.subtract(ONE));
        }
        int decade = x.precision() - x.scale();
        BigDecimal estimate =
                new BigDecimal(Math.log(x.scaleByPowerOfTen(-decade).doubleValue()) + decade * Math.log(10));
        BigDecimal back = exp(estimate);
        return estimate.add(divide(x.subtract(back), x.add(back)).multiply(TWO));
    }

    private static BigDecimal log1p(BigDecimal x) {
        return x.abs().compareTo(SMALL) < 0
                ? oddSeries(divide(x, x.add(TWO)), 1, DIGITS).multiply(TWO)
                : log(x.add(ONE));
    }

    private static BigDecimal erf(BigDecimal x) {
        BigDecimal twiceSquare = x.pow(2).multiply(TWO, DIGITS);
        BigDecimal sum =
                series(x, DIGITS, (term, n) -> divide(term.multiply(twiceSquare), BigDecimal.valueOf(2L * n + 1)));
        return divide(sum.multiply(TWO), exp(x.pow(2)).multiply(ROOT_PI));
    }

    private static BigDecimal sin(BigDecimal x) {
        BigDecimal halfTurns = x.divide(PI, 0, RoundingMode.HALF_EVEN);
        BigDecimal r = x.subtract(halfTurns.multiply(PI)).round(DIGITS);
        BigDecimal factor = r.pow(2, DIGITS).negate();
        BigDecimal sum =
                series(r, DIGITS, (term, n) -> divide(term.multiply(factor), BigDecimal.valueOf(2L * n * (2 * n + 1))));
        return halfTurns.toBigInteger().testBit(0) ? sum.negate() : sum;
    }

    private static BigDecimal asin(BigDecimal x) {
        return atan(divide(x, ONE.add(sqrt(ONE.subtract(x.pow(2)))))).multiply(TWO);
    }

    private static BigDecimal atan(BigDecimal x) {
        if (x.abs().doubleValue() < 0.2) {
            return oddSeries(x.round(DIGITS), -1, DIGITS);
        }
        return atan(divide(x, ONE.add(sqrt(ONE.add(x.pow(2)))))).multiply(TWO);
    }

    /** Sums the series of atanh for sign 1, and of atan for sign -1. */
    private static BigDecimal oddSeries(BigDecimal x, int sign, MathContext digits) {
        BigDecimal factor = x.pow(2, digits).multiply(BigDecimal.valueOf(sign));
        return series(
                x,
                digits,
                (term, n) -> term.multiply(factor)
                        .multiply(BigDecimal.valueOf(2L * n - 1))
                        .divide(BigDecimal.valueOf(2L * n + 1), digits));
    }

    private static BigDecimal series(
            BigDecimal first, MathContext digits, BiFunction<BigDecimal, Integer, BigDecimal> next) {
        BigDecimal sum = first.round(digits);
        BigDecimal term = sum;
        for (int n = 1; term.abs().scaleByPowerOfTen(digits.getPrecision()).compareTo(sum.abs()) > 0; n++) {
            term = next.apply(term, n);
            sum = sum.add(term, digits);
        }
        return sum;
    }

    /** Beyond the bound, the function equals its limit to more digits than are kept. */
    private static BigDecimal saturate(BigDecimal x, int bound) {
        return x.min(BigDecimal.valueOf(bound)).max(BigDecimal.valueOf(-bound));
    }

    private static BigDecimal sqrt(BigDecimal x) {
        return x.round(DIGITS).sqrt(DIGITS);
    }

    private static BigDecimal divide(BigDecimal dividend, BigDecimal divisor) {
        return dividend.divide(divisor, DIGITS);
    }
}
