package dev.weft.array;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.array.ArrayText;
import dev.weft.internal.array.Elements;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A dense, row-major array with an element type and a shape.
 *
 * <p>The {@code of} methods wrap the caller's Java array without a copy, so each side sees the other's writes.
 *
 * <p>An array may also hold {@linkplain #isText() text}, for the inputs and outputs of an imported model. It then has no {@link
 * DType}, and the methods that need one throw.
 */
public final class NdArray {
    private final @Nullable DType dtype;
    private final Object data;
    private final long[] shape;
    private final int size;

    private NdArray(@Nullable DType dtype, Object data, long[] shape) {
        this.dtype = dtype;
        this.data = data;
        this.shape = shape.clone();
        if (dtype != null && data.getClass().getComponentType() != dtype.storageType()) {
            throw new InvalidInputException("NdArray: " + dtype + " is stored in " + dtype.storageType() + "[], not in "
                    + data.getClass().getSimpleName());
        }
        int length = storageLength(dtype, this.shape);
        if (Array.getLength(data) != length) {
            throw new InvalidInputException("NdArray: " + nameOf(dtype) + " of shape " + Arrays.toString(shape)
                    + " takes " + length + " values, but the array has " + Array.getLength(data));
        }
        this.size = dtype != null && dtype.isComplex() ? length / 2 : length;
    }

    /** Wraps {@code f32} values. */
    public static NdArray of(float[] data, long... shape) {
        return new NdArray(DType.F32, data, shape);
    }

    /** Wraps {@code f64} values. */
    public static NdArray of(double[] data, long... shape) {
        return new NdArray(DType.F64, data, shape);
    }

    /** Wraps {@code i8} values. */
    public static NdArray of(byte[] data, long... shape) {
        return new NdArray(DType.I8, data, shape);
    }

    /** Wraps {@code i16} values. */
    public static NdArray of(short[] data, long... shape) {
        return new NdArray(DType.I16, data, shape);
    }

    /** Wraps {@code i32} values. */
    public static NdArray of(int[] data, long... shape) {
        return new NdArray(DType.I32, data, shape);
    }

    /** Wraps {@code i64} values. */
    public static NdArray of(long[] data, long... shape) {
        return new NdArray(DType.I64, data, shape);
    }

    /** Wraps {@code bool} values. */
    public static NdArray of(boolean[] data, long... shape) {
        return new NdArray(DType.BOOL, data, shape);
    }

    /** Wraps text. In a program's input, null is a missing value. */
    public static NdArray of(@Nullable String[] data, long... shape) {
        return new NdArray(null, data, shape);
    }

    /** Wraps an array of the type's {@linkplain DType#storageType() storage type}. */
    public static NdArray of(DType dtype, Object data, long... shape) {
        return new NdArray(dtype, data, shape);
    }

    /** Allocates an array of zeros. */
    public static NdArray zeros(DType dtype, long... shape) {
        return new NdArray(dtype, Array.newInstance(dtype.storageType(), storageLength(dtype, shape)), shape);
    }

    /** Returns an {@code f32} array of rank 0. */
    public static NdArray scalar(float value) {
        return of(new float[] {value});
    }

    /** Returns an {@code f64} array of rank 0. */
    public static NdArray scalar(double value) {
        return of(new double[] {value});
    }

    /** Returns an {@code i32} array of rank 0. */
    public static NdArray scalar(int value) {
        return of(new int[] {value});
    }

    /** Returns an {@code i64} array of rank 0. */
    public static NdArray scalar(long value) {
        return of(new long[] {value});
    }

    /** Returns a {@code bool} array of rank 0. */
    public static NdArray scalar(boolean value) {
        return of(new boolean[] {value});
    }

    /** Returns an array of rank 0. Floats round to nearest; integers truncate and saturate. */
    public static NdArray scalar(DType dtype, double value) {
        NdArray result = zeros(dtype);
        Elements.setDouble(dtype, result.data, 0, value);
        return result;
    }

    /** Returns an array of rank 0. Floats round to nearest; integers wrap. */
    public static NdArray scalar(DType dtype, long value) {
        NdArray result = zeros(dtype);
        Elements.setLong(dtype, result.data, 0, value);
        return result;
    }

    /** Tells whether the elements are strings. */
    public boolean isText() {
        return dtype == null;
    }

    /** Returns the element type, which text does not have. */
    public DType dtype() {
        if (dtype == null) {
            throw new InvalidInputException(
                    "the array " + describe() + " holds no numbers. Read it with toStringArray.");
        }
        return dtype;
    }

    /** Returns a copy of the shape. */
    public long[] shape() {
        return shape.clone();
    }

    /** Returns the length of one axis; a negative axis counts from the end. */
    public long dim(int axis) {
        if (axis < -shape.length || axis >= shape.length) {
            throw new InvalidInputException("NdArray: shape " + Arrays.toString(shape) + " has no axis " + axis);
        }
        return shape[axis < 0 ? axis + shape.length : axis];
    }

    /** Returns the number of axes. */
    public int rank() {
        return shape.length;
    }

    /** Returns the number of elements. A complex number counts once. */
    public long size() {
        return size;
    }

    /** Returns the Java array behind this one, not a copy. */
    public Object data() {
        return data;
    }

    /** Returns the same storage under another shape with as many elements. */
    public NdArray reshape(long... newShape) {
        return new NdArray(dtype, data, newShape);
    }

    /** Returns an array with the same contents and its own storage. */
    public NdArray copy() {
        NdArray result = dtype == null ? of(new String[size], shape) : zeros(dtype, shape);
        System.arraycopy(data, 0, result.data, 0, Array.getLength(data));
        return result;
    }

    /**
     * Returns the values in another type, as a graph's {@code cast} does, or this very array if it has that type. Floats round
     * to nearest, and become integers by truncating and saturating. Integers wrap. A complex number that becomes a real one loses
     * its imaginary part.
     */
    public NdArray cast(DType target) {
        DType source = dtype();
        if (target == source) {
            return this;
        }
        NdArray result = zeros(target, shape);
        boolean roundsAgain = source.isInteger() && target.realType() != DType.F64;
        for (int i = 0; i < size; i++) {
            double real = roundsAgain ? Elements.sticky(getLong(i), source.isUnsigned()) : getDouble(i);
            double imaginary = source.isComplex() ? Elements.getDouble(source, data, 2 * i + 1) : 0;
            if (target.isComplex()) {
                Elements.setDouble(target, result.data, 2 * i, real);
                Elements.setDouble(target, result.data, 2 * i + 1, imaginary);
            } else if (source.isInteger() && target.isInteger()) {
                Elements.setLong(target, result.data, i, getLong(i));
            } else {
                Elements.setDouble(target, result.data, i, target == DType.BOOL && real == 0 ? imaginary : real);
            }
        }
        return result;
    }

    /** Returns the element at a row-major position; of a complex number, the real part. */
    public double getDouble(long position) {
        return Elements.getDouble(dtype(), data, storageIndex(position));
    }

    /** Returns the element at a row-major position. Floats truncate, and {@code u64} gives its bits. */
    public long getLong(long position) {
        return Elements.getLong(dtype(), data, storageIndex(position));
    }

    /** Returns a copy of the values as floats. Complex numbers stay interleaved. */
    public float[] toFloatArray() {
        if (data instanceof float[] floats) {
            return floats.clone();
        }
        float[] result = new float[Array.getLength(data)];
        for (int i = 0; i < result.length; i++) {
            result[i] = (float) Elements.getDouble(dtype(), data, i);
        }
        return result;
    }

    /** Returns a copy of the values as doubles. Complex numbers stay interleaved. */
    public double[] toDoubleArray() {
        double[] result = new double[Array.getLength(data)];
        Arrays.setAll(result, i -> Elements.getDouble(dtype(), data, i));
        return result;
    }

    /** Returns a copy of the values of an integer or boolean array. {@code u64} gives its bits. */
    public long[] toLongArray() {
        requireWholeNumbers("toLongArray");
        long[] result = new long[size];
        Arrays.setAll(result, this::getLong);
        return result;
    }

    /** Returns a copy of the values of an integer or boolean array, each of which must fit an {@code int}. */
    public int[] toIntArray() {
        requireWholeNumbers("toIntArray");
        int[] result = new int[size];
        for (int i = 0; i < size; i++) {
            long value = getLong(i);
            if (value != (int) value || (dtype() == DType.U64 && value < 0)) {
                throw new InvalidInputException("toIntArray: element " + i + " does not fit an int. Use toLongArray.");
            }
            result[i] = (int) value;
        }
        return result;
    }

    /** Returns, for each element of an integer or boolean array, whether it differs from zero. */
    public boolean[] toBooleanArray() {
        requireWholeNumbers("toBooleanArray");
        boolean[] result = new boolean[size];
        for (int i = 0; i < size; i++) {
            result[i] = getLong(i) != 0;
        }
        return result;
    }

    /** Returns a copy of the strings in an array of text. */
    public String[] toStringArray() {
        if (data instanceof String[] texts) {
            return texts.clone();
        }
        throw new InvalidInputException("toStringArray: the array holds " + dtype + ". Use toDoubleArray.");
    }

    /** Two arrays are equal when type, shape and contents are. NaN equals NaN, and the two zeros differ. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof NdArray that
                && dtype == that.dtype
                && Arrays.equals(shape, that.shape)
                && Objects.deepEquals(data, that.data);
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(new Object[] {dtype == null ? -1 : dtype.ordinal(), shape, data});
    }

    /** Returns the values as NumPy prints them. Of more than 1,000, it shows three at each end of each axis. */
    @Override
    public String toString() {
        return rank() == 0 ? ArrayText.ofScalar(this) : ArrayText.of(this);
    }

    /** Returns the element type and the shape, such as {@code f32[2, 3]}. */
    public String describe() {
        return nameOf(dtype) + Arrays.toString(shape);
    }

    private static String nameOf(@Nullable DType dtype) {
        return dtype == null ? "text" : dtype.toString();
    }

    private int storageIndex(long position) {
        int index = (int) Objects.checkIndex(position, size);
        return dtype().isComplex() ? 2 * index : index;
    }

    private void requireWholeNumbers(String method) {
        if (dtype().isFloat() || dtype().isComplex()) {
            throw new InvalidInputException(method + ": the array holds " + dtype() + ". Use toDoubleArray.");
        }
    }

    private static int storageLength(@Nullable DType dtype, long[] shape) {
        double length = dtype != null && dtype.isComplex() ? 2 : 1;
        for (long dim : shape) {
            if (dim < 0) {
                throw new InvalidInputException("NdArray: shape " + Arrays.toString(shape) + " has a negative size");
            }
            length = dim == 0 ? 0 : length * (double) dim;
        }
        if (length > Elements.MAX_ARRAY_LENGTH) {
            throw new InvalidInputException("NdArray: " + nameOf(dtype) + " of shape " + Arrays.toString(shape)
                    + " exceeds the " + Elements.MAX_ARRAY_LENGTH
                    + " values that a Java array holds. Work in smaller batches.");
        }
        return (int) length;
    }
}
