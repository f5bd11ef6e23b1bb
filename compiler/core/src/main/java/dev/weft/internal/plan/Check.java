package dev.weft.internal.plan;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.IndexRule;
import dev.weft.internal.size.Size;

/**
 * An index check as a run makes it.
 *
 * @param count zero when the operation uses no indices, and then the values do not matter
 */
public record Check(Indices indices, Size count, Size bound, IndexRule rule) {
    /** Where the values to check are found. */
    public sealed interface Indices {}

    /** In the caller's array, which is scanned before anything is launched. */
    public record InInput(int position) implements Indices {}

    /** In a constant, which is scanned when sizes are bound. */
    public record InConstant(NdArray values) implements Indices {}

    /** In a slot that kernels fill with one value, the least or the greatest index. */
    public record InSlot(int slot, DType dtype) implements Indices {}
}
