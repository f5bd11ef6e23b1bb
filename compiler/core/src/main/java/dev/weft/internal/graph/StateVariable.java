package dev.weft.internal.graph;

import dev.weft.array.NdArray;

/** A value that outlives runs and belongs to no graph. It is compared by identity, and its shape is static. */
public interface StateVariable {
    String name();

    TensorType type();

    /** Returns a copy of the current value. */
    NdArray snapshot();
}
