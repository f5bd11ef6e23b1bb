package dev.weft.internal.plan;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.origin.Origin;
import dev.weft.internal.size.Size;
import java.util.List;

/**
 * An index check as a run makes it.
 *
 * @param count zero when the operation uses no indices, and then the values do not matter
 * @param fromEnd whether a negative index counts from the end
 * @param faults as an {@link IndexCheck}'s
 */
public record Check(
        Indices indices,
        Size count,
        Size bound,
        String operation,
        boolean fromEnd,
        List<String> faults,
        Origin origin) {
    /** Where the values to check are found. */
    public sealed interface Indices {}

    /** In the caller's array, which is scanned before anything is launched. */
    public record InInput(int position) implements Indices {}

    /** In a constant, which is scanned when sizes are bound. */
    public record InConstant(NdArray values) implements Indices {}

    /** In a slot that kernels fill with one value, the least or the greatest index. */
    public record InSlot(int slot, DType dtype) implements Indices {}

    /** Throws unless every value is an index into an axis of this length. */
    public void requireInRange(NdArray values, long length) {
        int position = firstOutOfRange(values, length, fromEnd);
        if (position >= 0) {
            long index = values.getLong(position);
            throw new BadRequestException(origin.locate(operation + ": "
                    + IndexCheck.fault(faults, index)
                            .orElse("index "
                                    + (values.dtype().isUnsigned()
                                            ? Long.toUnsignedString(index)
                                            : Long.toString(index))
                                    + " is out of range for an axis of size " + length)));
        }
    }

    /** Returns the position of the first value that is out of range, or -1. */
    static int firstOutOfRange(NdArray values, long length, boolean fromEnd) {
        // A u64 beyond 2^63 reads as a negative long, and must not pass for an index from the end.
        long least = fromEnd && !values.dtype().isUnsigned() ? -length : 0;
        for (int i = 0; i < values.size(); i++) {
            long index = values.getLong(i);
            if (index < least || index >= length) {
                return i;
            }
        }
        return -1;
    }
}
