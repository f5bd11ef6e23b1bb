package dev.weft.cpu.internal.blocks;

import static dev.weft.internal.array.BlockLayout.LINE_INTS;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Span;
import java.util.Arrays;

/** The arrays of a {@link PlainRunMultiplier}. Each has an element for every int of a line, in one panel after another. */
final class GatheredLines {
    private static final int LENGTH = BlockMultiplier.MOST_PANELS * LINE_INTS;

    /** No group has more words before its codes, and no run more words of codes. */
    private static final int MOST_WORDS = 10;

    final int[][] header = lines();
    final int[][] codes = lines();

    /** The dot products of the rows in both halves, as {@code low + (high << 16)}. All zeros between runs. */
    final int[] dots = (int[]) Span.allocateInStep(DType.I32, LENGTH);

    // Each of these has an array for the rows in the low halves, and one for those in the high halves.
    final float[][] groupScales = halves();
    final float[][] groupMinima = halves();
    final float[][] scales = halves();
    final float[][] offsets = halves();

    /** For each row of the left operand. */
    float[][][] sums = {};

    void reserve(int rows) {
        if (sums.length < rows) {
            sums = new float[rows][][];
            Arrays.setAll(sums, row -> halves());
        }
    }

    private static int[][] lines() {
        int[][] lines = new int[MOST_WORDS][];
        Arrays.setAll(lines, word -> Span.allocateInStep(DType.I32, LENGTH));
        return lines;
    }

    private static float[][] halves() {
        return new float[][] {
            (float[]) Span.allocateInStep(DType.F32, LENGTH), (float[]) Span.allocateInStep(DType.F32, LENGTH)
        };
    }
}
