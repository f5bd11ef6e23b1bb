package dev.weft.internal.graph;

import dev.weft.internal.origin.Origin;
import dev.weft.internal.size.Size;
import java.util.List;

/**
 * Demands that every element of {@code indices} lies in {@code [-bound, bound)}, or in {@code [0, bound)}.
 *
 * <p>Checks are roots of the graph, so a bad index fails the run even where passes drop or mask the value it selects.
 * Kernels clamp their indices and so cannot fail themselves.
 */
public record IndexCheck(Node indices, Size bound, IndexRule rule) {
    public IndexCheck(Node indices, Size bound, String operation, boolean fromEnd) {
        this(indices, bound, new IndexRule(operation, fromEnd, List.of(), Origin.UNKNOWN));
    }

    public IndexCheck(Node indices, Size bound, String operation) {
        this(indices, bound, operation, true);
    }

    /** Returns the demand that a code be 0. */
    public static IndexCheck ofFaults(Node code, String operation, List<String> faults) {
        return new IndexCheck(code, Size.ONE, new IndexRule(operation, false, faults, Origin.UNKNOWN));
    }

    /** Returns the same demand on other indices. */
    public IndexCheck on(Node others, Size otherBound) {
        return new IndexCheck(others, otherBound, rule);
    }

    /** Returns the same demand of another operation. */
    public IndexCheck at(Origin other) {
        return new IndexCheck(indices, bound, new IndexRule(rule.operation(), rule.fromEnd(), rule.faults(), other));
    }
}
