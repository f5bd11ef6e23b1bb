package dev.weft.internal.io;

import dev.weft.error.InvalidInputException;

/** What a file may hold. Each bound lies well above what real models need. */
public final class Limits {
    /** As in NumPy 2. */
    public static final int MAX_RANK = 64;

    public static final int MAX_NODES = 5_000_000;
    public static final int MAX_JSON_DEPTH = 400;
    public static final int MAX_NPY_HEADER_BYTES = 1 << 16;

    /** As in the reference implementation. */
    public static final int MAX_SAFETENSORS_HEADER_BYTES = 100_000_000;

    /** Summands in one symbolic size, and in the element count of one shape. */
    public static final int MAX_SIZE_TERMS = 256;

    public static final int MAX_CSV_COLUMNS = 1 << 20;

    private Limits() {}

    public static void checkNodes(int nodes) {
        if (nodes > MAX_NODES) {
            throw new InvalidInputException("the graph has " + nodes + " nodes, and the limit is " + MAX_NODES);
        }
    }

    public static void checkRank(int rank) {
        if (rank > MAX_RANK) {
            throw new InvalidInputException("a shape has " + rank + " axes, and the limit is " + MAX_RANK);
        }
    }
}
