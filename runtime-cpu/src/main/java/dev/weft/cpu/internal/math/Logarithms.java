package dev.weft.cpu.internal.math;

/** The logarithm, and the inverse hyperbolic functions, which are built on it. */
final class Logarithms {
    private static final double LN2 = 0x1.62e42fefa39efp-1;

    /** Above this, 1 is nothing beside x, and the square of x is still finite. */
    private static final double HUGE = 0x1p60;

    private Logarithms() {}

    static Real log(Real x) {
        Real.Condition subnormal = x.isBelow(x.pick(Float.MIN_NORMAL, Double.MIN_NORMAL));
        Real normal = subnormal.choose(x.times(Math.scalb(1.0, x.fractionBits())), x);
        Real offset = subnormal.choose(x.constant(exponentOffset(x) + x.fractionBits()), x.constant(exponentOffset(x)));
        return withSpecialCases(x, normalLog(normal, offset));
    }

    static Real log1p(Real x) {
        Real sum = x.plus(1);
        // What rounding took from the sum comes back through the logarithm's derivative.
        Real lost = x.minus(sum.minus(1)).over(sum);
        Real log = normalLog(sum, x.constant(exponentOffset(x))).plus(lost);
        return sum.is(1).choose(x, withSpecialCases(sum, log));
    }

    static Real asinh(Real x) {
        Real a = x.abs();
        Real excess = a.plus(a.squared().over(a.fma(a, 1).sqrt().plus(1)));
        return logOfRootSum(a, excess).timesSignOf(x);
    }

    static Real acosh(Real x) {
        Real t = x.minus(1);
        Real excess = t.plus(t.fma(t, t.plus(t)).sqrt());
        return x.isBelow(1).choose(x.constant(Double.NaN), logOfRootSum(x, excess));
    }

    static Real atanh(Real x) {
        Real a = x.abs();
        return log1p(a.plus(a).over(a.subtractedFrom(1))).times(0.5).timesSignOf(x);
    }

    /** Returns the logarithm of {@code x + sqrt(x^2 +- 1)}, given that sum's excess over 1, which may overflow. */
    private static Real logOfRootSum(Real x, Real excess) {
        Real.Condition huge = x.isAbove(HUGE);
        Real log = log1p(huge.choose(x, excess));
        return huge.choose(log.plus(LN2), log);
    }

    /** Returns what to subtract from a shifter that holds a biased exponent, to leave the exponent. */
    private static double exponentOffset(Real x) {
        return x.shifter() + x.exponentBias();
    }

    /** Splits a positive, normal x into {@code 2^e (1 + f)}, with 1 + f between sqrt(1/2) and sqrt(2). */
    private static Real normalLog(Real x, Real exponentOffset) {
        long lowest = x.bitsOf(Math.sqrt(0.5));
        Bits moved = x.bits().plus(x.bitsOf(1) - lowest);
        Real e = moved.shiftRight(x.fractionBits())
                .or(x.bitsOf(x.shifter()))
                .asReal()
                .minus(exponentOffset);
        Real f = moved.and((1L << x.fractionBits()) - 1).plus(lowest).asReal().minus(1);
        // log(1 + f) = 2 atanh(s), and 2 s = f - s f, which leaves the exact f as the leading term.
        Real s = f.over(f.plus(2));
        Real z = s.squared();
        return e.fma(LN2, s.fma(z.fma(z.polynomial(Coefficients.LOG), f.negate()), f));
    }

    private static Real withSpecialCases(Real x, Real log) {
        Real notPositive = x.is(0).choose(x.constant(Double.NEGATIVE_INFINITY), x.constant(Double.NaN));
        return x.isAbove(0).choose(x.is(Double.POSITIVE_INFINITY).choose(x, log), notPositive);
    }
}
