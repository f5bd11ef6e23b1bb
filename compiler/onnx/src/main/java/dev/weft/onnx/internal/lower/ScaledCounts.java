package dev.weft.onnx.internal.lower;

import dev.weft.internal.graph.Node;

/**
 * Values as multiples of a unit, both in f32. The counts are quantised codes less their zero point, or sums of products of those.
 *
 * @param unit broadcasts to the counts
 */
public record ScaledCounts(Node counts, Node unit) {
    public Node values(Call call) {
        return call.math().mul(counts, unit);
    }

    /** Returns the values as multiples of another unit, with one multiplication for each. */
    public Node in(Call call, Node otherUnit) {
        return call.math().mul(counts, call.statics().folded(call.math().div(unit, otherUnit)));
    }
}
