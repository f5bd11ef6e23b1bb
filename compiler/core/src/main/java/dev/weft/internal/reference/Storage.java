package dev.weft.internal.reference;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.number.HalfFloats;

/**
 * Moves values between arrays and the two forms in which the interpreter computes: doubles for floats and the parts of
 * complex numbers, and longs, extended by the type's own signedness, for integers and booleans.
 */
public final class Storage {
    private Storage() {}

    /** Stores doubles as a float type, or interleaved as a complex one, rounding once. */
    public static NdArray ofDoubles(DType type, double[] values, long... shape) {
        NdArray result = NdArray.zeros(type, shape);
        Object data = result.data();
        for (int i = 0; i < values.length; i++) {
            switch (type) {
                case F16 -> ((short[]) data)[i] = HalfFloats.toF16(values[i]);
                case BF16 -> ((short[]) data)[i] = HalfFloats.toBf16(values[i]);
                case F32, C64 -> ((float[]) data)[i] = (float) values[i];
                case F64, C128 -> ((double[]) data)[i] = values[i];
                default -> throw new IllegalArgumentException(type + " does not hold fractions");
            }
        }
        return result;
    }

    /** Stores longs as an integer type, wrapping, or as booleans. */
    public static NdArray ofLongs(DType type, long[] values, long... shape) {
        NdArray result = NdArray.zeros(type, shape);
        Object data = result.data();
        for (int i = 0; i < values.length; i++) {
            switch (type) {
                case BOOL -> ((boolean[]) data)[i] = values[i] != 0;
                case I8, U8 -> ((byte[]) data)[i] = (byte) values[i];
                case I16, U16 -> ((short[]) data)[i] = (short) values[i];
                case I32, U32 -> ((int[]) data)[i] = (int) values[i];
                case I64, U64 -> ((long[]) data)[i] = values[i];
                default -> throw new IllegalArgumentException(type + " is not a whole type");
            }
        }
        return result;
    }

    /** Stores the results of arithmetic. A 16-bit float computes in f32, and so rounds twice. Overwrites the values. */
    static NdArray ofComputed(DType type, double[] values, long... shape) {
        if (type.isHalf()) {
            for (int i = 0; i < values.length; i++) {
                values[i] = (float) values[i];
            }
        }
        return ofDoubles(type, values, shape);
    }

    /** Rounds to the precision in which the type computes. */
    static double working(DType type, double value) {
        return type.realType() == DType.F64 ? value : (double) (float) value;
    }

    static boolean isWhole(DType type) {
        return type.isInteger() || type == DType.BOOL;
    }

    /** Copies a run of elements, bit for bit, between arrays of one type. */
    static void copy(NdArray source, int from, NdArray target, int to, int count) {
        int parts = source.dtype().isComplex() ? 2 : 1;
        System.arraycopy(source.data(), from * parts, target.data(), to * parts, count * parts);
    }

    /** Returns the elements at the positions, under a shape. */
    static NdArray take(NdArray source, int[] positions, long... shape) {
        NdArray result = NdArray.zeros(source.dtype(), shape);
        if (source.dtype() == DType.F32) {
            float[] from = (float[]) source.data();
            float[] to = (float[]) result.data();
            for (int i = 0; i < to.length; i++) {
                to[i] = from[positions[i]];
            }
        } else {
            for (int i = 0; i < positions.length; i++) {
                copy(source, positions[i], result, i, 1);
            }
        }
        return result;
    }
}
