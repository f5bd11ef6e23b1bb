package dev.weft.internal.graph;

import dev.weft.internal.origin.Origin;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Optional;

/**
 * Demands that every element of {@code indices} lies in {@code [-bound, bound)}, or in {@code [0, bound)}.
 *
 * <p>Checks are roots of the graph, so a bad index fails the run even where passes drop or mask the value it selects.
 * Kernels clamp their indices and so cannot fail themselves.
 *
 * @param operation the name for the error message
 * @param fromEnd whether a negative index counts from the end. If not, it is out of range.
 * @param faults if there are any, the indices are a code: 0 passes, and i reports the i-th of these
 */
public record IndexCheck(
        Node indices, Size bound, String operation, boolean fromEnd, List<String> faults, Origin origin) {
    public IndexCheck {
        faults = List.copyOf(faults);
    }

    public IndexCheck(Node indices, Size bound, String operation, boolean fromEnd) {
        this(indices, bound, operation, fromEnd, List.of(), Origin.UNKNOWN);
    }

    public IndexCheck(Node indices, Size bound, String operation) {
        this(indices, bound, operation, true);
    }

    /** Returns the demand that a code be 0. */
    public static IndexCheck ofFaults(Node code, String operation, List<String> faults) {
        return new IndexCheck(code, Size.ONE, operation, false, faults, Origin.UNKNOWN);
    }

    /** Returns the fault that a code reports, if it is one of these. */
    public static Optional<String> fault(List<String> faults, long code) {
        return code >= 1 && code <= faults.size() ? Optional.of(faults.get((int) code - 1)) : Optional.empty();
    }

    /** Returns the same demand on other indices. */
    public IndexCheck on(Node others, Size otherBound) {
        return new IndexCheck(others, otherBound, operation, fromEnd, faults, origin);
    }

    /** Returns the same demand of another operation. */
    public IndexCheck at(Origin other) {
        return new IndexCheck(indices, bound, operation, fromEnd, faults, other);
    }
}
