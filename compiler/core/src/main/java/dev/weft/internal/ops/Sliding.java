package dev.weft.internal.ops;

import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.size.Size;

/** How a kernel or a pooling window slides along one spatial axis, which is padded alike at both ends. */
public record Sliding(long stride, long padding, long dilation) {
    /** Returns the distance that a window of so many taps covers. */
    Size span(Size taps) {
        return taps.minus(1).times(dilation).plus(1);
    }

    void requireFit(GraphBuilder b, String operation, Node x, int axis, Size taps) {
        b.guards()
                .requireAtMost(
                        span(taps),
                        x.dim(axis).plus(2 * padding),
                        () -> operation + ": a window that spans " + span(taps) + " does not fit axis " + axis + " of "
                                + x.shape() + ". Add padding.");
    }
}
