package dev.weft.cpu.internal.blocks;

import static dev.weft.internal.array.BlockLayout.PANEL_ROWS;

/**
 * The part of a panel that goes through the generated stages together, and where they keep what they hand on. It is small enough
 * for the processor to go on fetching the next one while the later stages work.
 */
public final class Chunk {
    /** A whole number of groups of every format, and one where they have factors. */
    public static final int DEPTH = 256;

    public static final int TILE_ROWS = 4;

    /** A tile may take this many panels, each with floats and shorts of its own. */
    public static final int MOST_TILE_PANELS = 2;

    // Among the floats, each block has a scale and an offset for each of the panel's rows, and so has the group.
    public static final int OFFSETS = DEPTH / 16 * PANEL_ROWS;
    public static final int GROUP_SCALES = 2 * OFFSETS;

    /** Blocks that meet floats are each a group, and their dot products are floats. */
    public static final int FLOAT_DOTS = GROUP_SCALES;

    static final int FLOATS = GROUP_SCALES + OFFSETS + PANEL_ROWS;

    // Among the shorts, the dot products of each row of a tile come first, and then the unpacked codes.
    public static final int DOTS_PITCH = DEPTH / 8 * PANEL_ROWS;
    public static final int CODES = TILE_ROWS * DOTS_PITCH;
    public static final int SHORTS = CODES + DEPTH * PANEL_ROWS;

    private Chunk() {}
}
