package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.launch.Transposer;
import java.lang.reflect.Array;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Moves one operand of a product to where tiles read it. One that lies in {@link Runs} is copied a piece at a time, which
 * saves a call and an address for each line, and lets the lines' cache misses overlap.
 */
final class Fetcher {

    /** So many rows go to all panels before the next ones do: few enough for the processor to prefetch along each. */
    private static final int BAND_ROWS = 16;

    private final Blocking blocking;

    private final @Nullable Runs runs;
    private final Packer packer;

    /** Turns the lines of a right operand if they are its columns. */
    private final @Nullable Transposer transposer;

    private Fetcher(Blocking blocking, @Nullable Runs runs, Packer packer, @Nullable Transposer transposer) {
        this.blocking = blocking;
        this.runs = runs;
        this.packer = packer;
        this.transposer = transposer;
    }

    static Fetcher ofLeft(Blocking blocking, OperandLayout layout, SharedRoutines routines) {
        return new Fetcher(blocking, layout.runs(), routines.packer(blocking), null);
    }

    static Fetcher ofRight(Blocking blocking, OperandLayout layout, SharedRoutines routines) {
        return new Fetcher(
                blocking,
                layout.runs(),
                routines.packer(blocking),
                layout.alongDepth() ? routines.transposer(blocking.type()) : null);
    }

    /** Fetches a block of a left operand whose lines are rows. */
    void rows(
            ContractionWorker worker,
            ProductScratch scratch,
            long m,
            int rows,
            long k,
            int depth,
            Object target,
            int at) {
        lines(worker, true, m, rows, k, depth, target, at, Blocking.LEFT_PITCH);
        int padding = Blocking.padded(depth) - depth;
        if (padding > 0) {
            // A whole vector of zeros is the cheapest copy, and every line has room for it.
            packer.copyLines(scratch.zeros, Blocking.ALIGNMENT, target, at + depth, Blocking.LEFT_PITCH, 0, 0, rows);
        }
    }

    /** Fetches a block of a left operand whose lines are columns. */
    void columns(
            ContractionWorker worker,
            ProductScratch scratch,
            long m,
            int rows,
            long k,
            int depth,
            Object target,
            int at) {
        lines(worker, true, k, depth, m, rows, target, at, Blocking.TRANSPOSED_PITCH);
        int padding = (Blocking.padded(depth) - depth) * Blocking.TRANSPOSED_PITCH;
        System.arraycopy(scratch.zeros, 0, target, at + depth * Blocking.TRANSPOSED_PITCH, padding);
    }

    /** Packs the rows from {@code k} and the columns from {@code n} of a right operand. */
    void pack(
            ContractionWorker worker,
            ProductScratch scratch,
            long k,
            int depth,
            long n,
            int columns,
            Object panels,
            int at) {

        int width = blocking.panelWidth();
        int padded = Blocking.padded(depth);
        if (transposer != null) {
            for (int first = 0; first < columns; first += width) {
                int count = Math.min(width, columns - first);
                turnColumns(worker, scratch, k, depth, n + first, count, panels, at + first * padded);
            }
        } else if (runs != null) {
            packRuns(worker, runs, k, depth, n, columns, panels, at);
        } else {
            for (int row = 0; row < depth; row++) {
                lines(worker, false, k + row, 1, n, columns, scratch.lines, 0, 0);
                packer.dealRows(scratch.lines, columns, panels, at + row * width, padded * width, 0, 0, 1);
            }
        }
        packer.dealRows(scratch.zeros, columns, panels, at + depth * width, padded * width, 0, 0, padded - depth);
    }

    /** Whole panels go a row at a time if the block is one piece. Any others go in bands of rows. */
    private void packRuns(
            ContractionWorker worker, Runs pieces, long k, int depth, long n, int columns, Object panels, int at) {
        int width = blocking.panelWidth();
        int padded = Blocking.padded(depth);
        int whole = pieces.holdsInOnePiece(k, depth, n, columns) ? columns / width * width : 0;
        if (whole > 0) {
            int source = worker.locateRight(k, n);
            packer.dealRows(worker.line, whole, panels, at, padded * width, source, pieces.pitch(), depth);
        }
        for (int row = 0; row < depth; row += BAND_ROWS) {
            int height = Math.min(BAND_ROWS, depth - row);
            for (int first = whole; first < columns; first += width) {
                int band = at + first * padded + row * width;
                lines(worker, false, k + row, height, n + first, Math.min(width, columns - first), panels, band, width);
            }
        }
    }

    /** Makes a panel of columns that are lines. Where they lie in one run, it reads them in place. */
    private void turnColumns(
            ContractionWorker worker,
            ProductScratch scratch,
            long k,
            int depth,
            long n,
            int count,
            Object panel,
            int at) {
        Transposer turning = Objects.requireNonNull(transposer);
        if (runs != null && runs.holdsInOnePiece(n, count, k, depth)) {
            int source = worker.locateRight(n, k);
            turning.transpose(worker.line, source, runs.pitch(), panel, at, blocking.panelWidth(), count, depth);
        } else {
            lines(worker, false, n, count, k, depth, scratch.lines, 0, Blocking.LEFT_PITCH);
            turning.transpose(scratch.lines, 0, Blocking.LEFT_PITCH, panel, at, blocking.panelWidth(), count, depth);
        }
    }

    /** Moves {@code length} elements, from a position on, of each of so many lines. */
    private void lines(
            ContractionWorker worker,
            boolean left,
            long line,
            int count,
            long from,
            int length,
            Object target,
            int at,
            int pitch) {
        if (runs == null) {
            worker.line = target;
            if (left && pitch == Blocking.LEFT_PITCH) {
                worker.fetchLeftLines(line, from, length, at, count);
                return;
            }
            for (int i = 0; i < count; i++) {
                if (left) {
                    worker.fetchLeft(line + i, from, length, at + i * pitch);
                } else {
                    worker.fetchRight(line + i, from, length, at + i * pitch);
                }
            }
            return;
        }

        int height;
        for (int i = 0; i < count; i += height) {
            height = runs.linesFrom(line + i, count - i);
            int width;
            for (int j = 0; j < length; j += width) {
                width = runs.elementsFrom(from + j, length - j);
                int source = left ? worker.locateLeft(line + i, from + j) : worker.locateRight(line + i, from + j);
                // A short piece of a line goes as whole vectors.
                // What follows it is written later, or reaches no result.
                boolean widens = width < Blocking.ALIGNMENT
                        && j + Blocking.ALIGNMENT <= pitch
                        && source + (height - 1L) * runs.pitch() + Blocking.ALIGNMENT <= Array.getLength(worker.line);
                int copied = widens ? Blocking.ALIGNMENT : width;
                packer.copyLines(worker.line, copied, target, at + i * pitch + j, pitch, source, runs.pitch(), height);
            }
        }
    }
}
