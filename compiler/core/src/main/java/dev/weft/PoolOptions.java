package dev.weft;

import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Pooling;

/**
 * How a pooling window slides: {@code PoolOptions.window(3).stride(2).padding(1)}. Each method returns a changed copy,
 * and takes one value for each spatial axis or one for all.
 */
public final class PoolOptions {
    private final PerAxis window;
    private final PerAxis stride;
    private final PerAxis padding;
    private final PerAxis dilation;
    private final boolean ceilMode;
    private final boolean countPadding;

    private PoolOptions(
            PerAxis window, PerAxis stride, PerAxis padding, PerAxis dilation, boolean ceilMode, boolean countPadding) {
        this.window = window;
        this.stride = stride;
        this.padding = padding;
        this.dilation = dilation;
        this.ceilMode = ceilMode;
        this.countPadding = countPadding;
    }

    /** Returns windows of this size that follow each other without overlap or padding. */
    public static PoolOptions window(long... sizes) {
        PerAxis window = PerAxis.atLeast(1, "window", sizes);
        return new PoolOptions(window, window, PerAxis.ZERO, PerAxis.ONE, false, true);
    }

    /** Sets the distance between neighbouring windows. */
    public PoolOptions stride(long... values) {
        return new PoolOptions(window, PerAxis.atLeast(1, "stride", values), padding, dilation, ceilMode, countPadding);
    }

    /** Sets the padding at both ends, at most half a window. A maximum ignores it. */
    public PoolOptions padding(long... values) {
        return new PoolOptions(window, stride, PerAxis.atLeast(0, "padding", values), dilation, ceilMode, countPadding);
    }

    /** Sets the distance between a window's taps. */
    public PoolOptions dilation(long... values) {
        return new PoolOptions(window, stride, padding, PerAxis.atLeast(1, "dilation", values), ceilMode, countPadding);
    }

    /** Keeps a last window that overhangs the end. */
    public PoolOptions ceilMode() {
        return new PoolOptions(window, stride, padding, dilation, true, countPadding);
    }

    /** Leaves the padding out of an average's count. */
    public PoolOptions excludePadding() {
        return new PoolOptions(window, stride, padding, dilation, ceilMode, false);
    }

    Node max(GraphBuilder builder, Node x) {
        return pooling("maxPool", x).max(builder, x);
    }

    Node average(GraphBuilder builder, Node x) {
        return pooling("avgPool", x).average(builder, x, countPadding);
    }

    private Pooling pooling(String operation, Node x) {
        return new Pooling(
                window.valuesFor(operation, x), PerAxis.slidings(operation, x, stride, padding, dilation), ceilMode);
    }
}
