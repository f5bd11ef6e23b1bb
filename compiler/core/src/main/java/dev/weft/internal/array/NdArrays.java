package dev.weft.internal.array;

import dev.weft.array.DType;
import dev.weft.array.NdArray;

/** Makes arrays of any type from doubles or longs: the reverse of {@code toDoubleArray} and {@code toLongArray}. */
public final class NdArrays {
    private NdArrays() {}

    /** Stores doubles, rounding once. The parts of complex numbers come interleaved. */
    public static NdArray ofDoubles(DType type, double[] values, long... shape) {
        NdArray result = NdArray.zeros(type, shape);
        for (int i = 0; i < values.length; i++) {
            Elements.setDouble(type, result.data(), i, values[i]);
        }
        return result;
    }

    /** Stores longs. An integer type wraps them. */
    public static NdArray ofLongs(DType type, long[] values, long... shape) {
        NdArray result = NdArray.zeros(type, shape);
        for (int i = 0; i < values.length; i++) {
            Elements.setLong(type, result.data(), i, values[i]);
        }
        return result;
    }
}
