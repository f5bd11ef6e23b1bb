package dev.weft.spark.internal;

import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.Collectors;

/**
 * What one row holds of an input or an output: the tensor's type without its first axis.
 *
 * @param lengths those of the other axes, or {@link #ANY}
 */
record RowType(String name, DType dtype, long[] lengths) implements Serializable {
    static final long ANY = -1;

    static RowType of(String name, Tensor tensor) {
        if (tensor.dtype().isComplex() || tensor.dtype() == DType.U64) {
            throw new InvalidInputException(
                    "'" + name + "' is " + tensor.dtype() + ", for which Spark has no type. Cast it in the graph.");
        }
        long[] lengths = tensor.shape().dims().stream()
                .skip(1)
                .mapToLong(dim -> dim.isDynamic() ? ANY : dim.length())
                .toArray();
        return new RowType(name, tensor.dtype(), lengths);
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
                .collect(Collectors.joining(", ", dtype + "[", "]"));
    }
}
