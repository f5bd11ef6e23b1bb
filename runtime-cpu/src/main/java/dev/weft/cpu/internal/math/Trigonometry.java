package dev.weft.cpu.internal.math;

import dev.weft.array.DType;

/** Sine and cosine of moderate arguments, and the inverse functions. */
final class Trigonometry {
    /**
     * Parts that add up to pi/2. The leading ones are so short that their products with any count below the limit are
     * exact, with or without a fused multiply-add. All are positive, which keeps the sign of a zero.
     */
    private static final double[] HALF_PI_F32 = {0x1.92p0, 0x1.fap-12, 0x1.54p-20, 0x1.10b46p-30, 0x1.1a6262p-54};

    private static final double[] HALF_PI_F64 = {
        0x1.921fb54p0, 0x1.10b461p-30, 0x1.a62633145c06ep-58, 0x1.cd129024e088ap-115
    };

    private Trigonometry() {}

    /** Returns the magnitude from which {@link #sin} and {@link #cos} are no longer right. */
    static double limit(DType dtype) {
        return dtype == DType.F32 ? 0x1p16 : 0x1p26;
    }

    static Real sin(Real x) {
        return sine(x, 0);
    }

    static Real cos(Real x) {
        return sine(x, 1);
    }

    static Real atan(Real x) {
        Real a = x.abs();
        Real.Condition steep = a.isAbove(1);
        Real angle = steep.choose(x.constant(1).over(a), a).oddSeries(Coefficients.ATAN);
        return steep.choose(angle.subtractedFrom(Math.PI / 2), angle).timesSignOf(x);
    }

    static Real asin(Real x) {
        Real angle = reducedArcsine(x.abs());
        return x.abs().isAbove(0.5).choose(angle.fma(-2, Math.PI / 2), angle).timesSignOf(x);
    }

    static Real acos(Real x) {
        Real angle = reducedArcsine(x.abs()).timesSignOf(x);
        Real nearEnds = angle.fma(2, x.isBelow(0).choose(x.constant(Math.PI), x.constant(0)));
        return x.abs().isAbove(0.5).choose(nearEnds, angle.subtractedFrom(Math.PI / 2));
    }

    /** Returns asin(a) up to 1/2, and acos(a) / 2 above, which is the arcsine of sqrt((1 - a) / 2). */
    private static Real reducedArcsine(Real a) {
        Real.Condition large = a.isAbove(0.5);
        Real z = large.choose(a.fma(-0.5, 0.5), a.squared());
        Real s = large.choose(z.sqrt(), a);
        return s.times(z).fma(z.polynomial(Coefficients.ASIN), s);
    }

    /** Returns the sine of x plus some quarter turns. */
    private static Real sine(Real x, int quarterTurns) {
        double shifter = x.shifter() + quarterTurns;
        Real shifted = x.fma(2 / Math.PI, shifter);
        Real count = shifted.minus(shifter);
        Real r = x;
        for (double part : x.dtype() == DType.F32 ? HALF_PI_F32 : HALF_PI_F64) {
            r = count.fma(-part, r);
        }
        Real z = r.squared();
        Real sin = r.times(z.fma(z.polynomial(Coefficients.SIN), 1));
        Real cos = z.fma(z.polynomial(Coefficients.COS), 1);
        // The quadrant's two bits become the top bits of a float: 0, 2, -0 or -2.
        Real quadrant = shifted.bits().shiftLeft(x.dtype().bits() - 2).asReal();
        return quadrant.is(0).choose(sin, cos).timesSignOf(quadrant);
    }
}
