package dev.weft.internal.io;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.Elements;

/** Fills an array with real values, declining those that its type cannot hold. */
public final class CheckedStore {
    private final NdArray array;
    private final DType dtype;

    public CheckedStore(NdArray array) {
        this.array = array;
        this.dtype = array.dtype();
    }

    /** Stores a value unless it overflows a float type, or is not one of an integer type's values. */
    public boolean putRounded(int position, double value) {
        if (!dtype.realType().isFloat()) {
            boolean high = value >= 0x1p63;
            return value == Math.rint(value)
                    && value >= -0x1p63
                    && value < 0x1p64
                    && putExact(position, high ? (long) (value - 0x1p64) : (long) value, high);
        }
        Elements.setDouble(dtype, array.data(), dtype.isComplex() ? 2 * position : position, value);
        return Double.isInfinite(value) == Double.isInfinite(array.getDouble(position));
    }

    /**
     * Stores an integer if the type holds it exactly.
     *
     * @param unsigned whether the top bit stands for 2^63 rather than a sign
     */
    public boolean putExact(int position, long value, boolean unsigned) {
        boolean high = unsigned && value < 0;
        if (dtype.realType().isFloat()) {
            long magnitude = high ? value : Math.abs(value);
            int digits = Long.SIZE - Long.numberOfLeadingZeros(magnitude) - Long.numberOfTrailingZeros(magnitude);
            double exact = high ? 2.0 * (double) (value >>> 1) : (double) value;
            return digits <= 53 && putRounded(position, exact) && array.getDouble(position) == exact;
        }
        Elements.setLong(dtype, array.data(), position, value);
        return array.getLong(position) == value && (value >= 0 || high == (dtype == DType.U64));
    }
}
