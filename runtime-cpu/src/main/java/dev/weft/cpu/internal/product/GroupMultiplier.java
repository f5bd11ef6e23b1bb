package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.hotspot.Span;
import org.jspecify.annotations.Nullable;

/** Multiplies a group of fetched rows by some panels: with a tile if one is ready, and otherwise in plain loops. */
final class GroupMultiplier {
    private static final double TILE_GAIN = 0.3;

    final Blocking blocking;
    private final Packer packer;
    private final @Nullable Tile tile;

    GroupMultiplier(Blocking blocking, SharedRoutines routines) {
        this.blocking = blocking;
        this.packer = routines.packer(blocking);
        this.tile = routines.tile(blocking, blocking.fullTile(Tile.Layout.FETCHED_ROWS), TILE_GAIN);
    }

    void reserve(ProductScratch scratch) {
        scratch.part();
        if (tile == null) {
            scratch.plain.reserve(Blocking.GROUP, false);
        }
    }

    /**
     * Multiplies the scratch memory's lines, and sets or adds to sums that lie {@link Blocking#SUMS_PITCH} apart.
     *
     * @param at where the first panel's first step is, in the scratch memory's panels
     * @param panelDepth the steps that each panel has, of which {@code depth} are taken
     */
    void multiply(
            ProductScratch scratch,
            int rows,
            int at,
            int panelDepth,
            int depth,
            int columns,
            int sumsAt,
            boolean adds) {
        Object panels = scratch.panels(0).array();
        Object sums = scratch.sums(0).array();
        Span part = scratch.part();
        if (tile == null) {
            scratch.plain.multiply(
                    scratch.lines,
                    0,
                    Tile.Layout.FETCHED_ROWS,
                    rows,
                    panels,
                    at,
                    blocking.panelWidth(),
                    panelDepth,
                    depth,
                    columns);
            for (int row = 0; row < rows; row++) {
                scratch.plain.moveRow(row, columns, sums, sumsAt + row * Blocking.SUMS_PITCH, adds);
            }
            return;
        }
        for (int column = 0; column < columns; column += blocking.panelWidth()) {
            int panel = at + column * panelDepth;
            for (int row = 0; row < rows; row += blocking.tileRows()) {
                int leftAt = row * Blocking.LEFT_PITCH;
                int to = sumsAt + row * Blocking.SUMS_PITCH + column;
                if (adds) {
                    tile.multiply(scratch.lines, leftAt, panels, panel, part.array(), part.start(), depth);
                    packer.addLines(
                            part.array(),
                            blocking.panelWidth(),
                            sums,
                            to,
                            Blocking.SUMS_PITCH,
                            part.start(),
                            Blocking.SUMS_PITCH,
                            blocking.tileRows());
                } else {
                    tile.multiply(scratch.lines, leftAt, panels, panel, sums, to, depth);
                }
            }
        }
    }
}
