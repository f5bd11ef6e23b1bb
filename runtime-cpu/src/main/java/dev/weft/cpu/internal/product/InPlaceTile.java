package dev.weft.cpu.internal.product;

/**
 * A generated, stateless product of a few fetched rows and two vectors of columns, which it reads where they lie and widens in
 * registers. Each sum adds its terms in order, as in a {@link Tile}.
 */
public interface InPlaceTile {
    int VECTORS = 2;

    /** Their sums, the widened columns and the constants for widening fill 16 registers. */
    int MOST_ROWS = 4;

    /**
     * Adds the product to {@code sums}, term by term. In each step it also reads an element from {@code aheadAt} on, since Java has no prefetch
     * instruction.
     *
     * @param pitch how far apart the right operand's steps are
     * @param count the steps
     * @return an odd number if it met an f16 infinity or NaN, which it cannot widen: then the sums are wrong
     */
    int multiply(
            float[] left,
            int leftAt,
            Object right,
            int rightAt,
            int pitch,
            float[] sums,
            int sumsAt,
            int count,
            int aheadAt,
            int aheadStride);
}
