package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.launch.Worker;

/**
 * A contraction. Each method handles one line of a matrix: {@code length} elements from position {@code from}
 * along one loop, with the other at {@code fixed}. In scratch memory, the line starts at {@code line[at]}.
 */
public abstract class ContractionWorker extends Worker {
    protected Object line = FLOAT_ZEROS;

    public abstract void selectBatch(long batch);

    public abstract void fetchLeft(long fixed, long from, int length, int at);

    /** Fetches so many neighbouring lines, to places that lie {@link Blocking#LEFT_PITCH} apart. */
    public void fetchLeftLines(long fixed, long from, int length, int at, int lines) {
        for (int i = 0; i < lines; i++) {
            fetchLeft(fixed + i, from, length, at + i * Blocking.LEFT_PITCH);
        }
    }

    /** Points {@link #line} at the buffer of a left operand that is in {@link Runs}, and returns where a line starts there. */
    public int locateLeft(long fixed, long from) {
        throw new IllegalStateException("the left operand must be fetched");
    }

    /** The same for a right operand. */
    public int locateRight(long fixed, long from) {
        throw new IllegalStateException("the right operand must be fetched");
    }

    public abstract void fetchRight(long fixed, long from, int length, int at);

    /** Runs the epilogue on so many rows of finished sums, which lie {@link Blocking#SUMS_PITCH} apart. */
    public abstract void finish(long fixed, long from, int length, int at, int rows);
}
