package dev.weft.internal.reference;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.util.Arrays;

/** Arithmetic on row-major positions. */
final class Layout {
    private Layout() {}

    /** A shape seen from one axis: the elements before it, along it and after it. */
    record Around(int outer, int length, int inner) {
        static Around axis(long[] shape, int axis) {
            return new Around(
                    count(Arrays.copyOfRange(shape, 0, axis)),
                    Math.toIntExact(shape[axis]),
                    count(Arrays.copyOfRange(shape, axis + 1, shape.length)));
        }

        int position(int before, int along, int after) {
            return (before * length + along) * inner + after;
        }
    }

    static int count(long[] shape) {
        double count = Arrays.stream(shape).asDoubleStream().reduce(1, (a, b) -> a * b);
        if (count > Integer.MAX_VALUE) {
            throw new InvalidInputException(
                    "the reference interpreter stores every value, and " + Arrays.toString(shape) + " is too large");
        }
        return (int) count;
    }

    static long[] strides(NdArray array) {
        return strides(array.shape());
    }

    static long[] strides(long[] shape) {
        long[] strides = new long[shape.length];
        long stride = 1;
        for (int axis = shape.length - 1; axis >= 0; axis--) {
            strides[axis] = stride;
            stride *= shape[axis];
        }
        return strides;
    }

    /** Returns, for each index into the shape in row-major order, the offset plus the index times the strides. */
    static int[] positions(long[] shape, long[] strides, long offset) {
        int[] positions = new int[count(shape)];
        long[] index = new long[shape.length];
        long position = offset;
        for (int i = 0; i < positions.length; i++) {
            positions[i] = (int) position;
            for (int axis = shape.length - 1; axis >= 0; axis--) {
                position += strides[axis];
                if (++index[axis] < shape[axis]) {
                    break;
                }
                position -= strides[axis] * shape[axis];
                index[axis] = 0;
            }
        }
        return positions;
    }
}
