package dev.weft.cpu.internal.math;

/** Rounding to integers, which the Vector API lacks. All three results are exact. */
final class Rounding {
    private Rounding() {}

    /** Adding the first number that has no fraction bits makes the hardware round, with ties to even. */
    static Real round(Real x) {
        double whole = Math.scalb(1.0, x.fractionBits());
        Real a = x.abs();
        return a.isBelow(whole).choose(a.plus(whole).minus(whole), a).timesSignOf(x);
    }

    static Real floor(Real x) {
        Real nearest = round(x);
        return x.isBelow(nearest).choose(nearest.minus(1), nearest);
    }

    static Real ceil(Real x) {
        Real nearest = round(x);
        // Between -1 and 0 the result is -0, which -1 + 1 is not.
        return nearest.isBelow(x).choose(nearest.subtractedFrom(-1).negate(), nearest);
    }
}
