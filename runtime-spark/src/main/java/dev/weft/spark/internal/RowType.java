package dev.weft.spark.internal;

import dev.weft.TensorSpec;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What one row holds of an input or an output: the tensor's type without its first axis.
 *
 * @param lengths those of the other axes, or {@link #ANY}
 * @param dtype null for text
 * @param chosenColumns where the user wants an input read: one column, or one for each of its values
 * @param featureNames what the model calls the values of an input, if it says
 * @param nullIsMissing whether a null in an input is a missing value, and not a bad row
 * @param classLabels those of an output's elements, if it has any
 */
record RowType(
        String name,
        @Nullable DType dtype,
        long[] lengths,
        List<String> chosenColumns,
        List<String> featureNames,
        boolean nullIsMissing,
        List<String> classLabels)
        implements Serializable {
    static final long ANY = -1;

    static RowType of(TensorSpec spec) {
        DType dtype = spec.isText() ? null : spec.dtype();
        if (dtype != null && (dtype.isComplex() || dtype == DType.U64)) {
            throw new InvalidInputException(
                    "'" + spec.name() + "' is " + dtype + ", for which Spark has no type. Cast it in the graph.");
        }
        List<String> labels = spec.classLabels()
                .map(classes -> classes.isText()
                        ? List.of(classes.toStringArray())
                        : Arrays.stream(classes.toLongArray())
                                .mapToObj(Long::toString)
                                .toList())
                .orElse(List.of());
        long[] shape = spec.shape();
        return new RowType(
                spec.name(),
                dtype,
                Arrays.copyOfRange(shape, 1, shape.length),
                List.of(),
                spec.columnNames(),
                spec.takesMissingValues(),
                labels);
    }

    /** Returns the columns to read, given those that there are. */
    List<String> columnsIn(List<String> available) {
        if (!chosenColumns.isEmpty()) {
            return chosenColumns;
        }
        return featureNames.isEmpty() || available.contains(name) ? List.of(name) : featureNames;
    }

    RowType withColumns(List<String> others) {
        return new RowType(name, dtype, lengths, List.copyOf(others), featureNames, nullIsMissing, classLabels);
    }

    /** Only text and floats can hold a missing value. */
    RowType withNullsMissing(boolean missing) {
        return new RowType(
                name,
                dtype,
                lengths,
                chosenColumns,
                featureNames,
                missing && (dtype == null || dtype.isFloat()),
                classLabels);
    }

    /** Returns an array of zeros, or of missing texts. */
    NdArray allocate(long[] shape) {
        return dtype == null
                ? NdArray.of(new String[Math.toIntExact(count(shape))], shape)
                : NdArray.zeros(dtype, shape);
    }

    static long count(long[] lengths) {
        return Arrays.stream(lengths).reduce(1, Math::multiplyExact);
    }

    int rank() {
        return lengths.length;
    }

    boolean isFixed() {
        return Arrays.stream(lengths).noneMatch(length -> length == ANY);
    }

    @Override
    public String toString() {
        return Arrays.stream(lengths)
                .mapToObj(length -> length == ANY ? "any" : Long.toString(length))
                .collect(Collectors.joining(", ", (dtype == null ? "text" : dtype) + "[", "]"));
    }
}
