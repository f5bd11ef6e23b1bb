package dev.weft.cpu.internal.product;

/** A generated, stateless product of a few packed rows and a few packed panels. See {@link Blocking} for the layouts. */
public interface Tile {
    /** The left operand must start no later than this in its array. */
    int LAST_LEFT_POSITION = (1 << 30) - 1;

    /** How far apart the left operand's rows are, and its steps of depth. */
    record Layout(int rowPitch, int depthPitch) {
        public static final Layout FETCHED_ROWS = new Layout(Blocking.LEFT_PITCH, 1);

        static final Layout FETCHED_COLUMNS = new Layout(1, Blocking.TRANSPOSED_PITCH);
    }

    /** The size of a tile, and the layout that it reads. */
    record Shape(int rows, int panels, Layout left) {}

    /**
     * Sets {@code sums} to the product. Each sum adds its terms in order, whatever the shape. Adding to earlier sums is left
     * to {@link Packer#addLines}, which spares the first block a load and an addition for each sum.
     */
    default void multiply(Object left, int leftAt, Object right, int rightAt, Object sums, int sumsAt, int depth) {
        multiply(left, leftAt, right, rightAt, sums, sumsAt, depth, right, rightAt, 0);
    }

    /**
     * The same, but in each {@link Blocking#DEPTH_STEP} it also reads an element for a {@link Lookahead}.
     *
     * @return a number that only keeps those reads from being optimised away
     */
    long multiply(
            Object left,
            int leftAt,
            Object right,
            int rightAt,
            Object sums,
            int sumsAt,
            int depth,
            Object ahead,
            int aheadAt,
            int aheadStride);
}
