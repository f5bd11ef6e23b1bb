package dev.weft.cpu.internal.forest;

/** The rows that a thread is to score, and where their votes go. It is reused, so that a launch allocates nothing. */
public final class Batch {
    private static final float[] NO_ROWS = {};
    private static final double[] NO_VOTES = {};

    /** Floats or doubles. */
    Object rows = NO_ROWS;

    int rowLength;
    int count;
    double[] votes = NO_VOTES;
    int firstVote;
    private int firstValue;

    /** Takes the place of the first row in each array. */
    public void point(Object rowArray, int rowStart, int length, int rowCount, double[] voteArray, int voteStart) {
        this.rows = rowArray;
        this.firstValue = rowStart;
        this.rowLength = length;
        this.count = rowCount;
        this.votes = voteArray;
        this.firstVote = voteStart;
    }

    /** Lets go of the arrays, which may be the caller's. */
    public void release() {
        rows = NO_ROWS;
        votes = NO_VOTES;
    }

    int startOf(int row) {
        return firstValue + row * rowLength;
    }

    double value(int row, int feature) {
        int at = startOf(row) + feature;
        return rows instanceof float[] floats ? floats[at] : ((double[]) rows)[at];
    }
}
