package dev.weft.cpu.internal.forest;

import dev.weft.internal.graph.Forest;

/** What decides how a forest is best scored. Times are rough nanoseconds, of which only the proportions matter. */
final class ForestShape {
    private static final double STEP = 1;
    private static final double KEY = 1;
    private static final double SIEVED_SPLIT = 4;
    private static final double SIEVED_LEAF = 0.7;
    private static final double SEARCH_STEP = 1;

    /** The sieve has 256 sums for each column. */
    private static final int MOST_SIEVED_COLUMNS = 1 << 10;

    /** Stands for the column of a node whose leaves differ in theirs. */
    private static final int MIXED = -1;

    private static final int MANY_LEAVES = 1 << 24;

    private final Forest forest;

    /** By split. A leaf counts once for each way to it. */
    private final int[] leaves;

    private final boolean suitsSieve;
    private final double walkNanos;
    private final long cuts;

    ForestShape(Forest forest) {
        this.forest = forest;
        this.leaves = new int[forest.splits()];
        int[] columns = new int[forest.splits()];
        for (int split = 0; split < leaves.length; split++) {
            measure(split, columns);
        }
        boolean small = true;
        long steps = 0;
        long allLeaves = 0;
        for (int tree = 0; tree < forest.trees(); tree++) {
            int root = forest.root(tree);
            small &= leavesUnder(root) <= Sieve.MOST_LEAVES && columnOf(root, columns) != MIXED;
            steps += 2 + PackedTrees.bitsFor(leavesUnder(root));
            allLeaves += leavesUnder(root);
        }
        this.suitsSieve = small
                && forest.vote() == Forest.Vote.SUM
                && forest.width() == 1
                && forest.columns() <= MOST_SIEVED_COLUMNS;
        this.cuts = allLeaves;
        this.walkNanos = STEP * steps + 2 * KEY * featuresRead() + (double) forest.trees() * forest.width();
    }

    private void measure(int split, int[] columns) {
        int whenTrue = forest.whenTrue(split);
        int whenFalse = forest.whenFalse(split);
        leaves[split] = Math.min(MANY_LEAVES, leavesUnder(whenTrue) + leavesUnder(whenFalse));
        int column = columnOf(whenTrue, columns);
        columns[split] = column == columnOf(whenFalse, columns) ? column : MIXED;
    }

    private int columnOf(int node, int[] columns) {
        return node < 0 ? forest.firstColumn(~node) : columns[node];
    }

    int leavesUnder(int node) {
        return node < 0 ? 1 : leaves[node];
    }

    /** Tells whether each tree is small, and adds one value to one column, as a booster's do. */
    boolean suitsSieve() {
        return suitsSieve;
    }

    double walkNanos(int rows) {
        return rows * walkNanos;
    }

    /** Takes no more rows than the sieve does at once. */
    double sieveNanos(int rows) {
        int searchSteps = 3 + Math.min(Byte.SIZE, PackedTrees.bitsFor(forest.splits() / Math.max(1, featuresRead())));
        return SIEVED_SPLIT * cuts + rows * (SIEVED_LEAF * forest.trees() + SEARCH_STEP * searchSteps * featuresRead());
    }

    private int featuresRead() {
        return Math.min(forest.features(), forest.splits());
    }
}
