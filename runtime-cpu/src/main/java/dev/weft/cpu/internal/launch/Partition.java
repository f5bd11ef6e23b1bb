package dev.weft.cpu.internal.launch;

/** The rows and columns of the result that one task of a matrix product computes. It has no effect on any value. */
record Partition(int rows, int columns) {
    // What fetching one element of an operand costs, in multiply-adds.
    private static final double LEFT_FETCH = 6;
    private static final double RIGHT_FETCH = 12;
    private static final double PACKED_RIGHT_READ = 3;

    /** One thread is often slower than another, by about this share of a task. */
    private static final double STRAGGLE = 0.25;

    private static final int SPLITS_TRIED = 4;

    /** Finds the blocks with which the threads finish soonest. Smaller blocks balance better but fetch more. */
    static Partition choose(
            Blocking blocking, ProductSize size, int threads, boolean packed, int rowStep, int blockDepth) {
        long fewestRowBlocks = Math.max(1, Blocking.ceilDiv(size.rows(), Blocking.MAX_ROWS));
        long fewestColumnBlocks =
                Math.max(1, Blocking.ceilDiv(size.columns(), blocking.maxColumns(blockDepth, packed)));
        int tries = threads == 1 ? 1 : SPLITS_TRIED * threads;
        Partition best = new Partition(rowStep, blocking.columnStep());
        double soonest = Double.POSITIVE_INFINITY;
        for (int moreRows = 0; moreRows < tries; moreRows++) {
            for (int moreColumns = 0;
                    moreColumns < tries && moreRows * moreColumns <= SPLITS_TRIED * tries;
                    moreColumns++) {
                Partition candidate = new Partition(
                        blockLength(size.rows(), fewestRowBlocks + moreRows, rowStep),
                        blockLength(size.columns(), fewestColumnBlocks + moreColumns, blocking.columnStep()));
                double time = candidate.time(size, threads, packed);
                if (time < soonest) {
                    best = candidate;
                    soonest = time;
                }
            }
        }
        return best;
    }

    long rowBlocks(ProductSize size) {
        return Blocking.ceilDiv(size.rows(), rows);
    }

    long columnBlocks(ProductSize size) {
        return Blocking.ceilDiv(size.columns(), columns);
    }

    long tasks(ProductSize size) {
        return size.batches() * rowBlocks(size) * columnBlocks(size);
    }

    private double time(ProductSize size, int threads, boolean packed) {
        double height = (double) Math.min(rows, size.rows());
        double width = (double) Math.min(columns, size.columns());
        double task = height * width + LEFT_FETCH * height + (packed ? PACKED_RIGHT_READ : RIGHT_FETCH) * width;
        return task * ((double) Blocking.ceilDiv(tasks(size), threads) + STRAGGLE);
    }

    private static int blockLength(long length, long blocks, int step) {
        return (int) Blocking.roundUp(Math.max(1, Blocking.ceilDiv(length, blocks)), step);
    }
}
