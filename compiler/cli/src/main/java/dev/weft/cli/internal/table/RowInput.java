package dev.weft.cli.internal.table;

import dev.weft.TensorSpec;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.util.Arrays;

/**
 * An input whose first axis counts rows.
 *
 * @param width the elements in one row of it, or {@link #ANY_WIDTH}
 */
record RowInput(TensorSpec spec, int width) {
    static final int ANY_WIDTH = -1;

    static RowInput of(TensorSpec spec) {
        long[] shape = spec.shape();
        if (shape.length == 2 && shape[1] < 0) {
            return new RowInput(spec, ANY_WIDTH);
        }
        double width = Arrays.stream(shape).skip(1).asDoubleStream().reduce(1, (a, b) -> a * Math.max(0, b));
        if (shape.length == 0 || shape[0] == 0 || width < 1 || width > Integer.MAX_VALUE) {
            throw new InvalidInputException("--table cannot fill the input " + spec
                    + ". Each input's first axis must count rows, and its other axes need fixed lengths.");
        }
        return new RowInput(spec, (int) width);
    }

    String name() {
        return spec.name();
    }

    /** Tells whether so many columns fill a row of it. */
    boolean takes(int columns) {
        return width == ANY_WIDTH ? columns > 0 : columns == width;
    }

    NdArray allocate(int rows, int columns) {
        long[] shape = spec.shape();
        shape[0] = rows;
        if (width == ANY_WIDTH) {
            shape[1] = columns;
        }
        return spec.isText() ? NdArray.of(new String[rows * columns], shape) : NdArray.zeros(spec.dtype(), shape);
    }
}
