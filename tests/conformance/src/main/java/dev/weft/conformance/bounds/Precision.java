package dev.weft.conformance.bounds;

import dev.weft.array.DType;

/** The two formats in which floats compute. */
enum Precision {
    SINGLE(0x1p-24, Float.MIN_VALUE, Float.MIN_NORMAL, Float.MAX_VALUE),
    DOUBLE(0x1p-53, Double.MIN_VALUE, Double.MIN_NORMAL, Double.MAX_VALUE);

    /** The largest relative error of one rounding. */
    final double roundoff;

    final double smallest;
    final double smallestNormal;
    final double largest;

    Precision(double roundoff, double smallest, double smallestNormal, double largest) {
        this.roundoff = roundoff;
        this.smallest = smallest;
        this.smallestNormal = smallestNormal;
        this.largest = largest;
    }

    static Precision of(DType type) {
        return type.realType() == DType.F64 ? DOUBLE : SINGLE;
    }

    /** Returns the relative error after so many roundings. In f64 the reference rounds as often again. */
    double afterRoundings(long count) {
        return Math.expm1((this == DOUBLE ? 2 : 1) * (double) count * roundoff);
    }

    double ulp(double value) {
        return Math.max(this == DOUBLE ? Math.ulp(value) : Math.ulp(value) * 0x1p29, smallest);
    }
}
