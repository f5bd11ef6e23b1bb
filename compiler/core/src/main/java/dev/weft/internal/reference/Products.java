package dev.weft.internal.reference;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.NdArrays;
import java.util.Arrays;

/** Batched matrix products. Floats accumulate in f64. */
final class Products {
    private Products() {}

    static NdArray contract(NdArray left, NdArray right, DType type, long[] shape) {
        int rows = Layout.count(Arrays.copyOf(shape, shape.length - 1));
        int rowsPerBatch = (int) left.dim(-2);
        int depth = (int) left.dim(-1);
        int columns = (int) right.dim(-1);
        if (type.isInteger()) {
            long[] a = Casts.cast(left, type).toLongArray();
            long[] b = Casts.cast(right, type).toLongArray();
            long[] sums = new long[Layout.count(shape)];
            for (int row = 0; row < rows; row++) {
                for (int k = 0; k < depth; k++) {
                    int from = (row / rowsPerBatch * depth + k) * columns;
                    for (int column = 0; column < columns; column++) {
                        sums[row * columns + column] += a[row * depth + k] * b[from + column];
                    }
                }
            }
            return NdArrays.ofLongs(type, sums, shape);
        }
        double[] a = Casts.cast(left, type).toDoubleArray();
        double[] b = Casts.cast(right, type).toDoubleArray();
        double[] sums = new double[Layout.count(shape)];
        for (int row = 0; row < rows; row++) {
            for (int k = 0; k < depth; k++) {
                addScaled(
                        a[row * depth + k],
                        b,
                        (row / rowsPerBatch * depth + k) * columns,
                        sums,
                        row * columns,
                        columns);
            }
        }
        return Storage.ofComputed(type, sums, shape);
    }

    static void addScaled(double factor, double[] source, int from, double[] target, int to, int count) {
        for (int i = 0; i < count; i++) {
            target[to + i] += factor * source[from + i];
        }
    }
}
