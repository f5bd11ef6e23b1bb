package dev.weft.onnx.internal.lower;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.size.Size;
import java.util.Optional;

/**
 * One element of a tensor that is computed from dynamic dimensions. Exporters do some size arithmetic in floats, as in
 * {@code ceil(height / 7)}, hence the denominator. A boolean is 0 or 1.
 */
record Fraction(Size numerator, long denominator) {
    /** Float constants finer than this are approximations, whose products depend on rounding. */
    private static final long FINEST = 1 << 10;

    static Fraction whole(Size size) {
        return new Fraction(size, 1);
    }

    static Optional<Fraction> of(NdArray array, int position) {
        if (!array.dtype().isFloat()) {
            long value = array.getLong(position);
            boolean exact = !array.dtype().isComplex() && !(array.dtype() == DType.U64 && value < 0);
            return exact ? Optional.of(whole(Size.of(value))) : Optional.empty();
        }
        double value = array.getDouble(position);
        for (long denominator = 1; denominator <= FINEST && Math.abs(value) < 0x1p40; denominator *= 2) {
            double scaled = value * (double) denominator;
            if (scaled == Math.rint(scaled)) {
                return Optional.of(new Fraction(Size.of((long) scaled), denominator));
            }
        }
        return Optional.empty();
    }

    /** Tells whether a float holds this value without rounding, so that further arithmetic on it is exact too. */
    boolean isExactInFloat() {
        return Long.bitCount(denominator) == 1 && denominator <= FINEST;
    }

    /** Returns the numerator that this value has over a multiple of its denominator. */
    Size over(long commonDenominator) {
        return numerator.times(commonDenominator / denominator);
    }
}
