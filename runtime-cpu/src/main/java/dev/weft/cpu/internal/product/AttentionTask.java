package dev.weft.cpu.internal.product;

import static dev.weft.cpu.internal.product.Blocking.GROUP;
import static dev.weft.cpu.internal.product.Blocking.LEFT_PITCH;
import static dev.weft.cpu.internal.product.Blocking.SUMS_PITCH;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.launch.Seat;
import dev.weft.cpu.internal.loops.FoldLoops;
import dev.weft.cpu.internal.math.Multiples;
import dev.weft.internal.kernel.AttentionKernel;
import java.lang.reflect.Array;
import java.util.Arrays;

/**
 * One thread's online softmax over a cluster of queries, each of which has a row. It keeps each row's largest score, total weight and
 * weighted sum of values so far. Rows go through the steps in groups.
 */
final class AttentionTask {
    static final int MOST_ROWS = 1056;

    /** The most that a tile writes past a line of sums. */
    private static final int OVERHANG = 64;

    private static final Seat.Equipment<AttentionTask> IN_F32 = seat -> new AttentionTask(seat, DType.F32);
    private static final Seat.Equipment<AttentionTask> IN_F64 = seat -> new AttentionTask(seat, DType.F64);

    final ProductScratch scratch;
    final VisibleKeys visible = new VisibleKeys();

    // The keys that the task is at, and the end of all that it needs.
    long blockStart;
    int blockLength;
    long end;

    private final Object hiddenScores;
    private final double[] peaks = new double[MOST_ROWS];
    private final double[] totals = new double[MOST_ROWS];

    /** For each group, whether it has weighted sums yet. */
    private final boolean[] started = new boolean[MOST_ROWS / GROUP];

    private Span sums;
    private long firstQuery;
    private int width;

    // Sums are narrow beside their pitch, so those of several groups lie side by side.
    private int groupColumns;
    private int groupsAbreast;

    private AttentionTask(Seat seat, DType type) {
        this.scratch = ProductScratch.of(seat, type);
        this.sums = scratch.sums(0);
        this.hiddenScores = Array.newInstance(type.storageType(), Blocking.ALIGNMENT);
        for (int i = 0; i < Blocking.ALIGNMENT; i++) {
            write(hiddenScores, i, Double.NEGATIVE_INFINITY);
        }
    }

    static AttentionTask of(Seat seat, DType type) {
        return seat.equipment(type == DType.F32 ? IN_F32 : IN_F64);
    }

    /** Makes room for one group's scores, which come first among the scratch memory's sums, and for so many rows' weighted sums. */
    void reserve(int rows, int valueWidth) {
        width = valueWidth;
        groupColumns = (int) Multiples.roundUp(width, Blocking.ALIGNMENT) + OVERHANG;
        groupsAbreast = SUMS_PITCH / groupColumns;
        sums = scratch.sums(GROUP * (1 + (int) Multiples.ceilDiv(rows, (long) GROUP * groupsAbreast)));
    }

    int scoresAt() {
        return sums.start();
    }

    int sumsAt(int row) {
        int group = row / GROUP;
        return scoresAt()
                + (GROUP * (1 + group / groupsAbreast) + row % GROUP) * SUMS_PITCH
                + group % groupsAbreast * groupColumns;
    }

    /** Starts on the current cluster, given its first query. */
    void start(AttentionWorker worker, long query, int rows) {
        firstQuery = query;
        end = visible.end(0, rows, Long.MAX_VALUE);
        worker.weights = scratch.lines;
        Arrays.fill(peaks, 0, rows, Double.NEGATIVE_INFINITY);
        Arrays.fill(totals, 0, rows, 0);
        Arrays.fill(started, false);
    }

    /**
     * Turns a group's products with the keys {@code from} to {@code to} into lines of weights, and brings what its rows have gathered
     * so far to their scale. Each step is a loop of its own, so that the processor overlaps one line's long last steps with the next.
     *
     * @return whether the group has earlier sums, to which the weighted values must be added
     */
    boolean weigh(AttentionWorker worker, int row, int height, long from, long to) {
        boolean earlier = started[row / GROUP];
        started[row / GROUP] = true;
        worker.line = sums.array();
        findPeaks(worker, row, height, from, to);
        double[] perLine = scratch.perLine;
        for (int i = 0; i < height; i++) {
            double before = peaks[row + i];
            double peak = Math.max(before, perLine[i]);
            peaks[row + i] = peak;
            if (earlier && peak > before) {
                perLine[i] = StrictMath.exp(before - peak);
                worker.rescaleLines(firstQuery + row + i, width, sumsAt(row + i), 1, perLine, i);
                totals[row + i] *= perLine[i];
            }
            // While every score is masked, any finite shift gives the weights of zero that they deserve.
            perLine[i] = peak == Double.NEGATIVE_INFINITY ? 0 : peak;
        }
        exponentiate(worker, row, height, from, to);
        return earlier;
    }

    /** Divides a group's sums by their total weights, and runs the epilogue. */
    void finish(AttentionWorker worker, int row, int height, boolean zeroMaskedRows) {
        worker.line = sums.array();
        for (int i = 0; i < height; i++) {
            scratch.perLine[i] = 1 / totals[row + i];
        }
        int start = sumsAt(row);
        worker.rescaleLines(firstQuery + row, width, start, height, scratch.perLine, 0);
        for (int i = 0; i < height; i++) {
            int at = start + i * SUMS_PITCH;
            if (!started[row / GROUP] || (zeroMaskedRows && totals[row + i] == 0)) {
                System.arraycopy(scratch.zeros, 0, sums.array(), at, width);
            }
            write(sums.array(), at + AttentionWorker.statisticAt(width, AttentionKernel.PEAK), peaks[row + i]);
            write(sums.array(), at + AttentionWorker.statisticAt(width, AttentionKernel.TOTAL), totals[row + i]);
        }
        worker.finish(firstQuery + row, 0, width, start, height);
    }

    /** Leaves each line's largest score in the scratch memory. */
    private void findPeaks(AttentionWorker worker, int row, int height, long from, long to) {
        Arrays.fill(scratch.perLine, Double.NEGATIVE_INFINITY);
        int together;
        for (int i = 0; i < height; i += together) {
            together = visible.alike(row + i, height - i, from, to);
            long key = visible.first(row + i, 1, from);
            long length = visible.end(row + i, 1, to) - key;
            if (length > 0) {
                int at = scoresAt() + i * SUMS_PITCH + (int) (key - from);
                worker.scoreLines(firstQuery + row + i, key, (int) length, at, together, scratch.perLine, i);
            }
        }
    }

    /** Lines are filled up to whole vectors with hidden scores, as a few exponentials one at a time cost more than a short line. */
    private void exponentiate(AttentionWorker worker, int row, int height, long from, long to) {
        int columns = Blocking.padded((int) (to - from));
        int together;
        for (int i = 0; i < height; i += together) {
            together = visible.alike(row + i, height - i, from, to);
            long key = Math.min(visible.first(row + i, 1, from), to);
            int column = (int) (key - from);
            int length = (int) Math.max(0, visible.end(row + i, 1, to) - key);
            int whole = (int) Multiples.roundUp(length, Blocking.ALIGNMENT);
            int at = scoresAt() + i * SUMS_PITCH + column;
            for (int line = 0; length < whole && line < together; line++) {
                System.arraycopy(hiddenScores, 0, worker.line, at + line * SUMS_PITCH + length, whole - length);
            }
            if (length > 0) {
                worker.weighLines(firstQuery + row + i, whole, at, together, scratch.perLine, i, column);
            }
            for (int line = i; line < i + together; line++) {
                totals[row + line] += length > 0 ? scratch.perLine[line] : 0;
                clearWeights(line, 0, column);
                clearWeights(line, column + whole, columns);
            }
        }
    }

    private void clearWeights(int line, int from, int to) {
        if (from < to) {
            System.arraycopy(scratch.zeros, 0, scratch.lines, line * LEFT_PITCH + from, to - from);
        }
    }

    private static void write(Object array, int at, double value) {
        FoldLoops.write(array, at, Double.doubleToRawLongBits(value));
    }
}
