package dev.weft.cpu.internal.product;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Span;
import org.jspecify.annotations.Nullable;

/**
 * Brings the next block of constant weights into one thread's cache while tiles multiply by the current one. Java has no
 * prefetch instruction, so the tiles read through that block at an even pace, which the processor's own prefetcher
 * follows. The next block is taken to be whichever followed the last time, in the same kernel or another. Tiles that
 * have no such block to read bring in the earlier sums that their products will be added to.
 */
final class Lookahead {
    /** Reads that skip cache lines are not followed by the prefetcher, and then each of them stalls a tile. */
    private static final int LONGEST_STRIDE_BYTES = 48;

    /** The panels of a constant operand that a task multiplies by at once. */
    static final class Block {
        final Span panels;
        /** Only a guess, so threads may race to write it. */
        private Block successor = this;

        Block(Span panels) {
            this.panels = panels;
        }
    }

    private final int longestStride;
    private @Nullable Block current;
    private Span target;
    private int position;
    private int stride;

    Lookahead(DType type, Span anything) {
        this.longestStride = LONGEST_STRIDE_BYTES / type.bytes();
        this.target = anything;
    }

    /** Notes that tiles are about to take this many steps through a block. */
    void begin(Block block, long steps) {
        if (current != null && current.successor != block) {
            current.successor = block;
        }
        current = block;

        target = block.successor.panels;
        position = target.start();
        stride = (int) Math.min(longestStride, target.length() / Math.max(1, steps / Blocking.DEPTH_STEP));
    }

    /** Tells whether the tiles have so many steps that the next block hardly needs them. */
    boolean isIdle() {
        return stride <= 1;
    }

    /** Has tiles that take this many steps read through a stretch of a span instead. They never pass its end. */
    void follow(Span span, int at, int length, int steps) {
        int reads = Math.max(1, steps / Blocking.DEPTH_STEP);
        target = span;
        position = at;
        stride = Math.min(
                Math.min(longestStride, (length + reads - 1) / reads), (span.start() + span.length() - at) / reads);
    }

    /** Leaves the tiles reading one element over and over. */
    void rest() {
        position = target.start();
        stride = 0;
    }

    Object array() {
        return target.array();
    }

    int stride() {
        return stride;
    }

    /** Returns where a tile that takes so many steps starts to read, and moves past what it will read. */
    int take(int steps) {
        int start = position;
        position += stride * (steps / Blocking.DEPTH_STEP);
        return start;
    }
}
