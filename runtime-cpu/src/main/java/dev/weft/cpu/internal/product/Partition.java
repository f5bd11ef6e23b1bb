package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.math.Multiples;

/**
 * The most rows and columns of the result that one task of a matrix product computes. It has no effect on any value.
 *
 * @param columnStep the multiple at which blocks of columns start
 */
record Partition(int rows, int columns, int columnStep) {
    // What fetching one element of an operand costs, in multiply-adds.
    static final double LEFT_FETCH = 6;
    static final double RIGHT_FETCH = 12;

    /** One thread is often slower than another, by about this share of a task. */
    private static final double STRAGGLE = 0.25;

    private static final int SPLITS_TRIED = 4;

    /**
     * What a way of multiplying allows. Blocks are multiples of the steps.
     *
     * @param rowCost what a task pays for each of its rows and each step of depth, in multiply-adds
     * @param columnCost the same for its columns
     */
    record Limits(int mostRows, int mostColumns, int rowStep, int columnStep, double rowCost, double columnCost) {}

    /** Finds the blocks with which the threads finish soonest. Smaller blocks balance better but fetch more. */
    static Partition choose(Limits limits, ProductSize size, int threads) {
        long fewestRowBlocks = Math.max(1, Multiples.ceilDiv(size.rows(), limits.mostRows));
        long fewestColumnBlocks = Math.max(1, Multiples.ceilDiv(size.columns(), limits.mostColumns));
        int tries = threads == 1 ? 1 : SPLITS_TRIED * threads;
        Partition best = new Partition(limits.rowStep, limits.columnStep, limits.columnStep);
        double soonest = Double.POSITIVE_INFINITY;
        for (int moreRows = 0; moreRows < tries; moreRows++) {
            for (int moreColumns = 0;
                    moreColumns < tries && moreRows * moreColumns <= SPLITS_TRIED * tries;
                    moreColumns++) {
                Partition candidate = new Partition(
                        blockLength(size.rows(), fewestRowBlocks + moreRows, limits.rowStep),
                        blockLength(size.columns(), fewestColumnBlocks + moreColumns, limits.columnStep),
                        limits.columnStep);
                double time = candidate.time(limits, size, threads);
                if (time < soonest) {
                    best = candidate;
                    soonest = time;
                }
            }
        }
        return best;
    }

    long rowBlocks(ProductSize size) {
        return Multiples.ceilDiv(size.rows(), rows);
    }

    long columnBlocks(ProductSize size) {
        return Multiples.ceilDiv(size.columns(), columns);
    }

    /** Returns where a block of columns starts, if all are to be as equal as can be. Past the last one, that is the end. */
    long firstColumn(ProductSize size, long block) {
        long steps = Multiples.ceilDiv(size.columns(), columnStep);
        return Math.min(size.columns(), block * steps / columnBlocks(size) * columnStep);
    }

    /** The inverse of {@link #firstColumn}. */
    long columnBlockAt(ProductSize size, long column) {
        return Multiples.ceilDiv(
                column / columnStep * columnBlocks(size), Multiples.ceilDiv(size.columns(), columnStep));
    }

    long tasks(ProductSize size) {
        return size.batches() * rowBlocks(size) * columnBlocks(size);
    }

    private double time(Limits limits, ProductSize size, int threads) {
        double height = (double) Math.min(rows, size.rows());
        double widest = (double) Math.min(columns, size.columns());
        double usual = (double) size.columns() / (double) Math.max(1, columnBlocks(size));
        double rounds = (double) Multiples.ceilDiv(tasks(size), threads);
        return taskTime(limits, height, usual) * (rounds - 1) + taskTime(limits, height, widest) * (1 + STRAGGLE);
    }

    private static double taskTime(Limits limits, double height, double width) {
        return height * width + limits.rowCost * height + limits.columnCost * width;
    }

    private static int blockLength(long length, long blocks, int step) {
        return (int) Multiples.roundUp(Math.max(1, Multiples.ceilDiv(length, blocks)), step);
    }
}
