package dev.weft.internal.io;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.number.HalfFloats;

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
        int index = dtype.isComplex() ? 2 * position : position;
        switch (dtype.realType()) {
            case F16 -> ((short[]) array.data())[index] = HalfFloats.toF16(value);
            case BF16 -> ((short[]) array.data())[index] = HalfFloats.toBf16(value);
            case F32 -> ((float[]) array.data())[index] = (float) value;
            default -> ((double[]) array.data())[index] = value;
        }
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
        switch (dtype) {
            case BOOL -> ((boolean[]) array.data())[position] = value != 0;
            case I8, U8 -> ((byte[]) array.data())[position] = (byte) value;
            case I16, U16 -> ((short[]) array.data())[position] = (short) value;
            case I32, U32 -> ((int[]) array.data())[position] = (int) value;
            default -> ((long[]) array.data())[position] = value;
        }
        return array.getLong(position) == value && (value >= 0 || high == (dtype == DType.U64));
    }
}
