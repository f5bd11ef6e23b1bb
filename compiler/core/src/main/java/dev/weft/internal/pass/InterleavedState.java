package dev.weft.internal.pass;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.graph.TensorType;

/** A complex variable seen as reals with a last axis of 2. Both views have the same storage. */
public record InterleavedState(StateVariable complex) implements StateVariable {
    @Override
    public String name() {
        return complex.name();
    }

    @Override
    public TensorType type() {
        return ComplexLowering.interleaved(complex.type());
    }

    @Override
    public NdArray snapshot() {
        return ComplexLowering.interleaved(complex.snapshot());
    }
}
