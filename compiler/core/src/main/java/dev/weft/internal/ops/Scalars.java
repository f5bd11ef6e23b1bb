package dev.weft.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;

/** Turns Java numbers into constants of rank 0, refusing those that an integer type cannot hold. */
public final class Scalars {
    private Scalars() {}

    public static Node of(GraphBuilder b, String operation, DType type, double value) {
        NdArray scalar = NdArray.scalar(type, value);
        if (isWhole(type) && value != Math.rint(value)) {
            throw new InvalidInputException(operation + ": " + type + " cannot hold the fractional scalar " + value
                    + ". Cast the tensor to a float type first.");
        }
        // The largest 64-bit integers round up to the powers of two that saturate to them.
        if (isWhole(type) && (scalar.getDouble(0) != value || value >= (type.isUnsigned() ? 0x1p64 : 0x1p63))) {
            throw outOfRange(operation, type, value);
        }
        return b.constant(scalar);
    }

    /** Java has no unsigned long, so {@code u64} takes the value's bits. */
    public static Node of(GraphBuilder b, String operation, DType type, long value) {
        NdArray scalar = NdArray.scalar(type, value);
        if (isWhole(type) && scalar.getLong(0) != value) {
            throw outOfRange(operation, type, value);
        }
        return b.constant(scalar);
    }

    private static boolean isWhole(DType type) {
        return type.isInteger() || type == DType.BOOL;
    }

    private static InvalidInputException outOfRange(String operation, DType type, Number value) {
        return new InvalidInputException(operation + ": the scalar " + value + " is outside the range of " + type
                + ". Cast the tensor to a wider type first.");
    }
}
