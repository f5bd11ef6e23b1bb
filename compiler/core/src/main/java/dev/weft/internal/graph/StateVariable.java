package dev.weft.internal.graph;

import dev.weft.array.NdArray;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A value that outlives runs and belongs to no graph. It is compared by identity, and its shape is static unless it is
 * part of a key-value cache. */
public interface StateVariable {
    String name();

    TensorType type();

    /** Returns a copy of the current value. */
    NdArray snapshot();

    /** Returns copies of several variables of this one's kind, which no run or other writer comes between. */
    default List<NdArray> snapshotTogether(List<? extends StateVariable> variables) {
        return variables.stream().map(StateVariable::snapshot).toList();
    }

    /** Returns a copy of each variable's value, all from one moment. */
    static Map<StateVariable, NdArray> snapshotAll(Collection<? extends StateVariable> variables) {
        List<? extends StateVariable> ordered = variables.stream().distinct().toList();
        List<NdArray> values = ordered.isEmpty() ? List.of() : ordered.get(0).snapshotTogether(ordered);
        Map<StateVariable, NdArray> snapshots = new HashMap<>();
        for (int i = 0; i < values.size(); i++) {
            snapshots.put(ordered.get(i), values.get(i));
        }
        return snapshots;
    }
}
