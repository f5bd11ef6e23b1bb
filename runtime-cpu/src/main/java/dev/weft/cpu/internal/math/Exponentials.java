package dev.weft.cpu.internal.math;

import dev.weft.array.DType;
import java.util.Arrays;

/** The exponential, and the functions that are built on it. */
final class Exponentials {
    private static final double LN2 = 0x1.62e42fefa39efp-1;

    private Exponentials() {}

    /** The argument as {@code count * step + remainder}, with {@code power = 2^(count + offset)}. */
    private record Reduced(Real remainder, Real power) {}

    static Real exp(Real x) {
        return boundedExp(x.atLeast(-reach(x)).atMost(reach(x)), false);
    }

    /**
     * For an argument of at most 0, and a result that is to be added to 1. It may give 0 for a subnormal number, and its
     * error grows with the argument, as fast as that argument's own rounding makes it grow.
     */
    static Real decay(Real x) {
        // At this bound the power of two has the biased exponent 0, and so is zero.
        Real bounded = x.atLeast(-x.exponentBias() * LN2);
        double shifter = x.shifter() + x.exponentBias();
        Real shifted = bounded.fma(1 / LN2, shifter);
        Real r = shifted.minus(shifter).fma(-LN2, bounded);
        return r.polynomial(Coefficients.EXPM1).fma(r, 1).fma(r, 1).times(powerOfTwo(shifted));
    }

    static Real expm1(Real x) {
        // Working with half the power of two keeps it finite up to the point where the result overflows.
        Reduced reduced = reduce(x.atLeast(-40).atMost(x.pick(89, 710)), 1, -1);
        Real r = reduced.remainder();
        Real small = r.squared().fma(r.polynomial(Coefficients.EXPM1), r);
        Real half = reduced.power().fma(small, reduced.power().minus(0.5));
        return x.abs().isBelow(0x1p-60).choose(x, half.plus(half));
    }

    static Real sigmoid(Real x) {
        return x.dtype() == DType.F32 ? rationalSigmoid(x) : mirroredSigmoid(x);
    }

    /** Uses only exp(-|x|), which cannot overflow and so keeps the subnormal results. */
    private static Real mirroredSigmoid(Real x) {
        Real decay = boundedExp(x.abs().negate().atLeast(-reach(x)), false);
        return x.isBelow(0).choose(decay, x.constant(1)).over(decay.plus(1));
    }

    /**
     * Takes the exponential of the remainder as its Padé approximant of degree 3, whose quotient merges with the sigmoid's own. That
     * leaves a much shorter chain of dependent steps than a polynomial does. Both sides of the quotient are scaled up, so that only
     * the result can be subnormal.
     */
    private static Real rationalSigmoid(Real x) {
        int scale = 64;
        Reduced reduced = reduce(x.atLeast(-130).atMost(20), 1, scale);
        Real r = reduced.remainder();
        Real even = r.squared().fma(12, 120);
        Real odd = r.times(r.squared().plus(60));
        Real numerator = even.plus(odd).times(reduced.power());
        return numerator.over(even.minus(odd).fma(Math.scalb(1.0, scale), numerator));
    }

    /** With {@code m = expm1(2|x|)}, this is {@code m / (m + 2)}. Each doubling is folded into a constant. */
    static Real tanh(Real x) {
        Real a = x.abs().atMost(x.pick(10, 20));
        Real shifted = a.fma(2 / LN2, a.shifter() + a.exponentBias());
        // One constant serves for ln 2: its error grows with the count, but the result's sensitivity falls faster.
        Real r = shifted.minus(a.shifter() + a.exponentBias()).fma(-LN2 / 2, a);
        double[] doubled = Coefficients.EXPM1.of(x.dtype());
        Arrays.setAll(doubled, i -> Math.scalb(doubled[i], i + 2));
        Real power = powerOfTwo(shifted);
        Real m = power.times(r).fma(r.polynomial(doubled).fma(r, 2), power.minus(1));
        return m.over(m.plus(2)).timesSignOf(x);
    }

    static Real sinh(Real x) {
        Real a = x.abs();
        Real half = boundedExp(a.atMost(reach(x)), true);
        Real large = half.minus(x.constant(0.25).over(half));
        return a.isBelow(1).choose(a.oddSeries(Coefficients.SINH), large).timesSignOf(x);
    }

    static Real cosh(Real x) {
        Real half = boundedExp(x.abs().atMost(reach(x)), true);
        return half.plus(x.constant(0.25).over(half));
    }

    /**
     * Returns a bound far beyond overflow and underflow. Masked scores land on it, and some processors are slow to
     * make a result that is only just too small.
     */
    private static double reach(Real x) {
        return x.pick(160, 1300);
    }

    /**
     * Reduces by steps of 2 ln 2 and multiplies by the power of two twice. That factor is always a normal number, so
     * the last product overflows, or rounds to a subnormal, by itself.
     */
    private static Real boundedExp(Real x, boolean halve) {
        Reduced reduced = reduce(x, 2, 0);
        Real r = reduced.remainder();
        Real scaled = r.polynomial(Coefficients.EXP).fma(r, 1).fma(r, 1).times(reduced.power());
        return scaled.times(halve ? reduced.power().times(0.5) : reduced.power());
    }

    /** Reduces by steps of {@code multiple * ln 2}. */
    private static Reduced reduce(Real x, int multiple, int offset) {
        double shifter = x.shifter() + x.exponentBias() + offset;
        Real shifted = x.fma(1 / (multiple * LN2), shifter);
        Real count = shifted.minus(shifter);
        // The first part is short, so its product is exact even without a fused multiply-add.
        double high = multiple * x.pick(0x1.62e4p-1, 0x1.62e42feep-1);
        double low = multiple * x.pick(0x1.7f7d1cp-20, 0x1.a39ef35793c76p-33);
        return new Reduced(count.fma(-low, count.fma(-high, x)), powerOfTwo(shifted));
    }

    /** Moves the biased exponent that a shifter has left in the lowest bits to its place. */
    private static Real powerOfTwo(Real shifted) {
        return shifted.bits().shiftLeft(shifted.fractionBits()).asReal();
    }
}
