package dev.weft.cpu.internal.product;

import dev.weft.array.DType;
import dev.weft.cpu.internal.math.Multiples;

/**
 * The sizes and layouts of a matrix product's packed blocks.
 *
 * <p>A block of the right operand is a row of panels, each {@code panelWidth} columns wide and stored depth by depth; it
 * stays in the second-level cache. {@code tileRows} rows of the left operand stay in the first-level cache while they
 * meet every panel. Pitches are constants, which lets the JIT drop range checks, and no powers of two, which would crowd
 * a few cache sets.
 *
 * @param lanes the elements of a vector, or 1 where there are no tiles
 * @param blockBytes the room for a block of the right operand
 */
public record Blocking(DType type, int tileRows, int panelVectors, int lanes, int blockBytes) {
    public static final int MAX_DEPTH = 384;
    /** Changes no depth, but tells the JIT that it is small. */
    public static final int DEPTH_MASK = 2 * Integer.highestOneBit(MAX_DEPTH) - 1;

    /** A multiple of every panel width. */
    public static final int MAX_COLUMNS = 576;

    public static final int WIDEST_PANEL = 64;

    public static final int LEFT_PITCH = MAX_DEPTH + 16;
    public static final int SUMS_PITCH = MAX_COLUMNS + 80;
    /** How many rows of a transposed left operand are fetched together: whole tiles and whole vectors. */
    public static final int TRANSPOSED_PITCH = 48;

    /** A tile takes this many steps of depth at once, so packed blocks are padded with zeros to a multiple. */
    public static final int DEPTH_STEP = 2;

    /** What a tile of a single row must read in each step to have enough independent sums. */
    private static final int WIDEST_TILE_BYTES = 256;

    private static final int MOST_PANELS = 4;

    static final int MOST_TILE_ROWS = 12;

    /** Attention and chains take their rows in groups, which are whole tiles of every blocking. */
    public static final int GROUP = 24;

    /** The most rows whose unfinished sums a task keeps between blocks of depth. */
    static final int MAX_ROWS = 22 * TRANSPOSED_PITCH;

    /** Blocks start at multiples of this, so that sweeps over them have no tails. */
    static final int ALIGNMENT = 16;

    private static final int SHALLOWEST_BLOCK = 48;

    /** Blocks of 64-bit elements are shallower, or so few columns would fit that the left operand is read too often. */
    private static final int MAX_WIDE_DEPTH = 256;

    public int panelWidth() {
        return panelVectors * lanes;
    }

    /**
     * Returns the depth of one block, which stays within a run of the left operand if that leaves it deep enough. It decides
     * the order of the sums, so it depends on nothing but shapes.
     */
    int blockDepth(long depth, long leftRun) {
        int deepest = type.bits() == Long.SIZE ? MAX_WIDE_DEPTH : MAX_DEPTH;
        for (int candidate = deepest; leftRun < depth && candidate >= SHALLOWEST_BLOCK; candidate -= ALIGNMENT) {
            if (leftRun % candidate == 0) {
                return candidate;
            }
        }
        long blocks = Math.max(1, Multiples.ceilDiv(depth, deepest));
        return (int) Multiples.roundUp(Math.max(1, Multiples.ceilDiv(depth, blocks)), ALIGNMENT);
    }

    /** Returns the multiple at which blocks of columns start. */
    int columnStep() {
        return panelWidth() * ALIGNMENT / Math.min(Integer.lowestOneBit(panelWidth()), ALIGNMENT);
    }

    /** A block of a constant operand must leave room for the next, which is read ahead. */
    int maxColumns(int blockDepth, boolean constant) {
        int fitting = (constant ? blockBytes : blockBytes * 4 / 3) / type.bytes() / blockDepth;
        return Math.max(1, Math.min(fitting, MAX_COLUMNS) / columnStep()) * columnStep();
    }

    /**
     * Returns the room for panels, with the slack that a load of bytes may read past the last one. So may a tile of several panels,
     * which must start at a multiple of its width.
     */
    long packedLength(long depth, long columns) {
        long padded = Multiples.roundUp(depth, DEPTH_STEP);
        long filled = Multiples.roundUp(columns, panelWidth());
        return padded * filled
                + Math.min(padded, MAX_DEPTH) * (Multiples.roundUp(columns, widestTile()) - filled)
                + Long.BYTES;
    }

    /** Returns the columns of the tile that serves a single row. */
    int widestTile() {
        return Math.max(1, Math.min(MOST_PANELS, WIDEST_TILE_BYTES / type.bytes() / panelWidth())) * panelWidth();
    }

    public Tile.Shape fullTile(Tile.Layout left) {
        return new Tile.Shape(tileRows, 1, left);
    }

    /** Returns the tile for fewer rows than a full one. One or two take several panels, to have enough independent sums. */
    Tile.Shape shortTile(int rows, long columns) {
        int height = rows <= 2 ? rows : (int) Math.min(Multiples.roundUp(rows, 4), tileRows);
        int panels = columns <= panelWidth() ? 1 : Math.max(1, widestTile() / panelWidth() / height);
        return new Tile.Shape(height, panels, Tile.Layout.FETCHED_ROWS);
    }

    /** Returns how many rows, in whole groups, a task takes so that there are about this many tasks. */
    static int groupedRows(ProductSize size, long tasks, int mostRows) {
        long blocks = Math.max(
                Multiples.ceilDiv(tasks, Math.max(1, size.batches())), Multiples.ceilDiv(size.rows(), mostRows));
        return (int) Multiples.roundUp(Math.max(2 * GROUP, Multiples.ceilDiv(size.rows(), blocks)), GROUP);
    }

    /** Returns the steps that a tile takes through a block of this depth. */
    public static int padded(int depth) {
        return (int) Multiples.roundUp(depth, DEPTH_STEP);
    }
}
