package dev.weft.conformance.random;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.graph.TensorType;

/** Stands for state in a trial, which can then be repeated: each attempt makes real state from the initial value. */
record Placeholder(String name, NdArray initial) implements StateVariable {
    @Override
    public TensorType type() {
        return TensorType.of(initial);
    }

    @Override
    public NdArray snapshot() {
        return initial.copy();
    }
}
