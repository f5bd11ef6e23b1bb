package dev.weft.cpu.internal.launch;

/**
 * An f32 tile of any shape in ordinary Java, with the same bits as the generated one. It is a tenth as fast as that tile
 * after C2, but several times faster than it before, and allocates nothing.
 */
record PlainTile(Tile.Shape shape, int panelWidth) implements Tile {
    /** The lanes of the narrowest vector, and so a divisor of every panel's width. */
    private static final int COLUMNS = 4;

    @Override
    public long multiply(
            Object left,
            int leftAt,
            Object right,
            int rightAt,
            Object sums,
            int sumsAt,
            int depth,
            Object ahead,
            int aheadAt,
            int aheadStride) {
        for (int column = 0; column < shape.panels() * panelWidth; column += COLUMNS) {
            int columnAt = rightAt + column / panelWidth * depth * panelWidth + column % panelWidth;
            for (int row = 0; row < shape.rows(); row += 2) {
                int offset = row * Blocking.SUMS_PITCH + column;
                multiplyPair(
                        (float[]) left,
                        leftAt + row * shape.left().rowPitch(),
                        (float[]) right,
                        columnAt,
                        (float[]) sums,
                        sumsAt + offset,
                        depth,
                        row + 1 < shape.rows());
            }
        }
        return 0;
    }

    /** Computes four columns of two rows, or of a last row that has no partner. */
    private void multiplyPair(
            float[] left, int leftAt, float[] right, int rightAt, float[] sums, int sumsAt, int depth, boolean paired) {
        int below = paired ? shape.left().rowPitch() : 0;
        int depthPitch = shape.left().depthPitch();
        float upper0 = 0;
        float upper1 = 0;
        float upper2 = 0;
        float upper3 = 0;
        float lower0 = 0;
        float lower1 = 0;
        float lower2 = 0;
        float lower3 = 0;
        for (int k = 0, a = leftAt, b = rightAt; k < depth; k++, a += depthPitch, b += panelWidth) {
            float upper = left[a];
            float lower = left[a + below];
            upper0 = Math.fma(upper, right[b], upper0);
            lower0 = Math.fma(lower, right[b], lower0);
            upper1 = Math.fma(upper, right[b + 1], upper1);
            lower1 = Math.fma(lower, right[b + 1], lower1);
            upper2 = Math.fma(upper, right[b + 2], upper2);
            lower2 = Math.fma(lower, right[b + 2], lower2);
            upper3 = Math.fma(upper, right[b + 3], upper3);
            lower3 = Math.fma(lower, right[b + 3], lower3);
        }
        store(sums, sumsAt, upper0, upper1, upper2, upper3);
        if (paired) {
            store(sums, sumsAt + Blocking.SUMS_PITCH, lower0, lower1, lower2, lower3);
        }
    }

    private static void store(float[] sums, int to, float a, float b, float c, float d) {
        sums[to] = a;
        sums[to + 1] = b;
        sums[to + 2] = c;
        sums[to + 3] = d;
    }
}
