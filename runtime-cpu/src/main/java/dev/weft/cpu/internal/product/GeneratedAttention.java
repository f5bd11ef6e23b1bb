package dev.weft.cpu.internal.product;

/** The superclass of generated attention, which takes one line at a time. */
public abstract class GeneratedAttention extends AttentionWorker {
    /** Returns the line's largest score. */
    public abstract double score(long fixed, long from, int length, int at);

    /** Returns the sum of the line's weights. */
    public abstract double weigh(long fixed, long from, int length, int at, double shift, int weightsAt);

    public abstract void rescale(long fixed, long from, int length, int at, double factor);

    @Override
    public final void scoreLines(long query, long key, int length, int at, int lines, double[] peaks, int first) {
        for (int i = 0; i < lines; i++) {
            peaks[first + i] = score(query + i, key, length, at + i * Blocking.SUMS_PITCH);
        }
    }

    @Override
    public final void weighLines(long query, int length, int at, int lines, double[] shifts, int first, int column) {
        for (int i = first; i < first + lines; i++) {
            shifts[i] = weigh(
                    query + i - first,
                    0,
                    length,
                    at + (i - first) * Blocking.SUMS_PITCH,
                    shifts[i],
                    i * Blocking.LEFT_PITCH + column);
        }
    }

    @Override
    public final void rescaleLines(long query, int length, int at, int lines, double[] factors, int first) {
        for (int i = 0; i < lines; i++) {
            rescale(query + i, 0, length, at + i * Blocking.SUMS_PITCH, factors[first + i]);
        }
    }
}
