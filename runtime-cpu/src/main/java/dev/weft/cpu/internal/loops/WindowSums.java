package dev.weft.cpu.internal.loops;

/**
 * Sums the windows of {@link #PIXELS} neighbouring results of a convolution in groups, each from zero and in the order of its terms.
 * Pitches are constants, so that one range check serves all of a term's pixels. Generated code works in whole vectors of filters.
 */
public interface WindowSums {
    /** Enough independent sums to keep the processor's multipliers busy. */
    int PIXELS = 8;

    /** The most channels, and filters, that a task takes. */
    int MOST_CHANNELS = 128;

    /** A task's filters start at a multiple of this, as an epilogue expects. */
    int ALIGNMENT = 16;

    /** How far apart pixels lie. An odd number of cache lines spreads them over all sets of the cache. */
    int PITCH = MOST_CHANNELS + 16;

    /** The same for the weights of one term and the next, with room for the rest of the panels in which they were packed. */
    int WEIGHT_PITCH = PITCH + MOST_CHANNELS;

    /**
     * Computes the sums of so many filters.
     *
     * @param at where the first window starts
     * @param offsets for each term, where the first filter's element is from there
     */
    void sum(
            float[] pixels,
            int at,
            int[] offsets,
            int terms,
            float[] weights,
            int weightsAt,
            float[] sums,
            int sumsAt,
            int filters);

    /** Returns the fewest groups of so many filters that end at an aligned one. */
    static int groupStep(long filters) {
        return ALIGNMENT / (int) Math.min(ALIGNMENT, Long.lowestOneBit(filters));
    }
}
