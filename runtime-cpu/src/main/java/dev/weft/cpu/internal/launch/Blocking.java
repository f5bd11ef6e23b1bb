package dev.weft.cpu.internal.launch;

import dev.weft.array.DType;

/**
 * The sizes and layouts of a matrix product's packed blocks.
 *
 * <p>A block of the right operand is a row of panels, each {@code panelWidth} columns wide and stored depth by depth; it
 * stays in the second-level cache. {@code tileRows} rows of the left operand stay in the first-level cache while they
 * meet every panel. Pitches are constants, which lets the JIT drop range checks, and no powers of two, which would crowd
 * a few cache sets.
 */
public record Blocking(DType type, int tileRows, int panelWidth) {
    public static final int MAX_DEPTH = 384;
    public static final int MAX_COLUMNS = 512;
    public static final int LEFT_PITCH = MAX_DEPTH + 16;
    public static final int SUMS_PITCH = MAX_COLUMNS + 80;
    public static final int TRANSPOSED_PITCH = 48;

    /** A tile takes this many steps of depth at once, so packed blocks are padded with zeros to a multiple. */
    public static final int DEPTH_STEP = 2;

    /** The widest tile, which serves a single row. */
    static final int MAX_PANELS = 4;

    /** Blocks start at multiples of this, so that sweeps over them have no tails. */
    static final int ALIGNMENT = 16;

    private static final int RIGHT_BLOCK_BYTES = 200 << 10;
    private static final int SUMS_BYTES = 2560 << 10;

    /** Returns how many rows of a transposed left operand are fetched together: whole tiles and whole vectors. */
    public int transposedRows() {
        return tileRows % 3 == 0 ? 48 : 32;
    }

    /** Returns the depth of one block. It decides the order of the sums, so it depends on nothing but the depth. */
    int blockDepth(long depth) {
        long blocks = Math.max(1, ceilDiv(depth, MAX_DEPTH));
        return (int) roundUp(Math.max(1, ceilDiv(depth, blocks)), ALIGNMENT);
    }

    /** Returns the multiple at which blocks of columns start. */
    int columnStep() {
        return Math.max(panelWidth, ALIGNMENT);
    }

    int maxColumns(int blockDepth) {
        int fitting = RIGHT_BLOCK_BYTES / type.bytes() / blockDepth;
        return Math.max(1, Math.min(fitting, MAX_COLUMNS) / columnStep()) * columnStep();
    }

    /** Returns the most rows whose unfinished sums a task keeps between blocks of depth. */
    int maxRows() {
        return SUMS_BYTES / type.bytes() / SUMS_PITCH / transposedRows() * transposedRows();
    }

    /** Returns the room for panels, with the slack that the widest tile may read past the last one. */
    long packedLength(long depth, long columns) {
        long padded = roundUp(depth, DEPTH_STEP);
        return padded * roundUp(columns, panelWidth) + Math.min(padded, MAX_DEPTH) * panelWidth * MAX_PANELS;
    }

    static int padded(int depth) {
        return (int) roundUp(depth, DEPTH_STEP);
    }

    static long ceilDiv(long x, long y) {
        return (x + y - 1) / y;
    }

    static long roundUp(long x, long multiple) {
        return ceilDiv(x, multiple) * multiple;
    }
}
