package dev.weft.cpu.internal.product;

/**
 * Attention is two contractions: queries by keys, and weights by values. Lines are as in the superclass,
 * with a query as the fixed position.
 */
public abstract class AttentionWorker extends ContractionWorker {
    /** Where {@link #weighLines} writes. */
    protected Object weights = FLOAT_ZEROS;

    // Where fetchRanges writes.
    protected Object firstKeys = LONG_ZEROS;
    protected Object endKeys = LONG_ZEROS;

    /** Whether the right operand is the values at the moment, rather than the keys. */
    boolean onValues;

    public abstract void fetchKeys(long fixed, long from, int length, int at);

    public abstract void fetchValues(long fixed, long from, int length, int at);

    /** Computes the range of keys of so many queries, for a kernel that has one. */
    public void fetchRanges(long query, int count) {
        throw new IllegalStateException("the kernel has no range of keys");
    }

    public int locateKeys(long fixed, long from) {
        throw new IllegalStateException("the keys must be fetched");
    }

    public int locateValues(long fixed, long from) {
        throw new IllegalStateException("the values must be fetched");
    }

    // The three steps below take some queries' lines, which lie Blocking.SUMS_PITCH apart. Each step has a number for
    // each line, at the line's place in its group. That of the first line is "first".

    /** Scales and masks lines of at least one product in place, and notes the largest score of each. */
    public abstract void scoreLines(long query, long key, int length, int at, int lines, double[] peaks, int first);

    /**
     * Writes {@code exp(score - shift)} to the group's lines of {@link #weights}, from a column on, and replaces each shift by the sum
     * of those. The length is a multiple of {@link Blocking#ALIGNMENT}.
     */
    public abstract void weighLines(long query, int length, int at, int lines, double[] shifts, int first, int column);

    /** Multiplies lines of weighted sums in place. */
    public abstract void rescaleLines(long query, int length, int at, int lines, double[] factors, int first);

    @Override
    public final int locateRight(long fixed, long from) {
        return onValues ? locateValues(fixed, from) : locateKeys(fixed, from);
    }

    @Override
    public final void fetchRight(long fixed, long from, int length, int at) {
        if (onValues) {
            fetchValues(fixed, from, length, at);
        } else {
            fetchKeys(fixed, from, length, at);
        }
    }

    /** Returns where in a finished line, whose sums have this width, the epilogue finds the kernel's product of this number. */
    public static int statisticAt(int width, int number) {
        return width + number - 1;
    }

    /** Returns the float whose order an integer key has. */
    protected static float fromOrderKey(int key) {
        return Float.intBitsToFloat(key ^ ((key >> (Integer.SIZE - 1)) & Integer.MAX_VALUE));
    }
}
