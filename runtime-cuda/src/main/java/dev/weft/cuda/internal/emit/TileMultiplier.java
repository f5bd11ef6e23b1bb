package dev.weft.cuda.internal.emit;

/** The arithmetic of a tiled contraction: how a block multiplies two tiles in shared memory into its threads' sums. */
interface TileMultiplier {
    /** Names the hardware that does the work. */
    String unit();

    /** Returns the rows, and columns, of the square tile of results that a block computes. */
    int tile();

    /** Returns the steps of {@code k} in one tile of an operand. */
    int depth();

    /** Returns the elements that pad each line of a tile, so that lines start in different banks. */
    int padding();

    /** Tells whether a tile may have its lines along {@code k}. Otherwise they run along {@code m} or {@code n}. */
    boolean readsLinesAlongDepth();

    /** Returns the length of each thread's array {@code sum}. */
    default int sums() {
        return tile() * tile() / Emitter.THREADS;
    }

    /** Returns the length of the runs in {@code sum} that hold neighbouring columns of one row. */
    int run();

    /** Returns C for the row, within the tile, of the run that the variable {@code run} counts. */
    String rowOfRun();

    /** Returns C for the first column, within the tile, of that run. */
    String columnOfRun();

    /** Writes the declarations that the other pieces of C use. */
    void declare(Code code);

    /** Writes code that adds to {@code sum} the product of the tiles that the variable {@code ready} selects. */
    void multiply(Code code, OperandTile left, OperandTile right);
}
