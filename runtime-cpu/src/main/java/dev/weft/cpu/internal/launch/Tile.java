package dev.weft.cpu.internal.launch;

/** A generated, stateless product of a few packed rows and a few packed panels. See {@link Blocking} for the layouts. */
public interface Tile {
    /**
     * The size of a tile.
     *
     * @param transposed whether the left operand lies depth by depth rather than row by row
     */
    record Shape(int rows, int panels, boolean transposed) {}

    /**
     * Sets {@code sums} to {@code start} plus the product. Each sum adds its terms in order, whatever the shape. A left
     * operand that is not transposed starts at 0.
     */
    void multiply(
            Object left,
            int leftAt,
            Object right,
            int rightAt,
            Object start,
            int startAt,
            Object sums,
            int sumsAt,
            int depth);
}
