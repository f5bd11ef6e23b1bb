package dev.weft.internal.graph;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The operands of {@link Op.Attention} by name. The list has the queries, the keys and the values; then the mask, if there
 * is one; and then the two ends of a range, if there is one.
 */
public record AttentionOperands<T>(
        T queries,
        T keys,
        T values,
        @Nullable T mask,
        @Nullable KeyRange<T> range) {
    static final int FEWEST = 3;
    static final int MOST = 6;

    /** For each query, the first key that it sees and the one after the last. */
    public record KeyRange<T>(T first, T end) {}

    public static <T> AttentionOperands<T> of(List<T> operands) {
        int count = operands.size();
        int optional = count - FEWEST;
        return new AttentionOperands<>(
                operands.get(0),
                operands.get(1),
                operands.get(2),
                optional % 2 == 1 ? operands.get(FEWEST) : null,
                optional >= 2 ? new KeyRange<>(operands.get(count - 2), operands.get(count - 1)) : null);
    }

    public List<T> toList() {
        List<T> operands = new ArrayList<>(List.of(queries, keys, values));
        if (mask != null) {
            operands.add(mask);
        }
        if (range != null) {
            operands.addAll(List.of(range.first, range.end));
        }
        return operands;
    }
}
