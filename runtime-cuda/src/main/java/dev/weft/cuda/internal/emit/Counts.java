package dev.weft.cuda.internal.emit;

/** Rounds counts of threads, blocks and elements upwards. */
public final class Counts {
    private Counts() {}

    public static long ceilDiv(long count, long divisor) {
        return -Math.floorDiv(-count, divisor);
    }

    static int roundUp(int count, int multiple) {
        return (int) ceilDiv(count, multiple) * multiple;
    }

    /** Returns the least power of two that is at least the count, but no more than the limit. */
    public static int powerOfTwoFor(long count, int limit) {
        return count >= limit ? limit : count <= 1 ? 1 : Integer.highestOneBit((int) count - 1) * 2;
    }
}
