package dev.weft.internal.graph;

import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.internal.origin.Origin;
import java.util.List;
import java.util.Optional;

/**
 * Which indices an operation takes, and what it reports of others. It names no node, so a plan can keep it without the graph.
 *
 * @param operation the name for the error message
 * @param fromEnd whether a negative index counts from the end. If not, it is out of range.
 * @param faults if there are any, the indices are a code: 0 passes, and i reports the i-th of these
 */
public record IndexRule(String operation, boolean fromEnd, List<String> faults, Origin origin) {
    public IndexRule {
        faults = List.copyOf(faults);
    }

    /** Returns the fault that a code reports, if it is one of these. */
    public Optional<String> fault(long code) {
        return code >= 1 && code <= faults.size() ? Optional.of(faults.get((int) code - 1)) : Optional.empty();
    }

    /** Throws unless every value is an index into an axis of this length. */
    public void requireInRange(NdArray values, long length) {
        int position = firstOutOfRange(values, length);
        if (position >= 0) {
            long index = values.getLong(position);
            String text = values.dtype().isUnsigned() ? Long.toUnsignedString(index) : Long.toString(index);
            throw failure(fault(index).orElse("index " + text + " is out of range for an axis of size " + length));
        }
    }

    /** Returns the error for a problem, which names the operation and where it was recorded. */
    public BadRequestException failure(String problem) {
        return new BadRequestException(origin.locate(operation + ": " + problem));
    }

    /** Returns the position of the first value that is out of range, or -1. */
    public int firstOutOfRange(NdArray values, long length) {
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
