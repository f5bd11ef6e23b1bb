package dev.weft.cpu.internal.math;

/** Rounds lengths up to whole blocks. */
public final class Multiples {
    private Multiples() {}

    public static long ceilDiv(long length, long block) {
        return (length + block - 1) / block;
    }

    /** Returns the length of the fewest blocks, about equal, that are multiples of the step and at most so long or one step. */
    public static int evenShare(long length, int most, int step) {
        long blocks = Math.max(1, ceilDiv(length, Math.max(step, most / step * step)));
        return (int) roundUp(Math.max(1, ceilDiv(length, blocks)), step);
    }

    public static long roundUp(long length, long block) {
        return ceilDiv(length, block) * block;
    }
}
