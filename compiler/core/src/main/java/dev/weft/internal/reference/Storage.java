package dev.weft.internal.reference;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.NdArrays;

/**
 * How the interpreter rounds and copies elements. It computes floats and the parts of complex numbers in doubles, and
 * integers and booleans in longs, extended by the type's own signedness.
 */
final class Storage {
    private Storage() {}

    /** Stores the results of arithmetic. A 16-bit float computes in f32, and so rounds twice. Overwrites the values. */
    static NdArray ofComputed(DType type, double[] values, long... shape) {
        if (type.isHalf()) {
            for (int i = 0; i < values.length; i++) {
                values[i] = (float) values[i];
            }
        }
        return NdArrays.ofDoubles(type, values, shape);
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
