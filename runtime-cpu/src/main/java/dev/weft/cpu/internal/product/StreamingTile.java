package dev.weft.cpu.internal.product;

/** A {@link Tile} that widens the codes of a {@link NarrowWeight} in registers, for rows too few to repay a widened panel. */
public interface StreamingTile {
    /**
     * Sets {@code sums} to the product of some fetched rows and some neighbouring panels. Each sum adds its terms in order.
     *
     * @param column where the first column has its zero and its scale
     */
    void multiply(
            Object codes,
            int from,
            float[] zeros,
            float[] scales,
            int column,
            float[] left,
            int leftAt,
            float[] sums,
            int sumsAt,
            int depth);
}
