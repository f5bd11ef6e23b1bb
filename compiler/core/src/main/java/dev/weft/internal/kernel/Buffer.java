package dev.weft.internal.kernel;

import dev.weft.array.DType;

/** A flat array of real elements that a launch passes to a kernel at position {@code slot}. */
public record Buffer(int slot, DType dtype) {
    @Override
    public String toString() {
        return "b" + slot + ":" + dtype;
    }
}
