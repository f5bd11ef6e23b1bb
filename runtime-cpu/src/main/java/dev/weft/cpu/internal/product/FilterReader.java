package dev.weft.cpu.internal.product;

import org.jspecify.annotations.Nullable;

/** Copies any rows of a convolution's filters, whether they are held in panels, held narrow, or not constant. */
final class FilterReader {
    private final Blocking blocking;
    private final int depth;
    private final int blockDepth;
    private final Packer packer;
    private final PanelSource panels;
    private final @Nullable PackedOperand packed;

    /** Whether the filters come only in whole blocks of depth. */
    private final boolean inBlocks;

    FilterReader(Contraction filters, SharedRoutines routines) {
        this.blocking = filters.blocking();
        this.depth = (int) filters.size().depth();
        this.blockDepth =
                filters.held() == null ? Blocking.MAX_DEPTH : filters.held().blockDepth();
        this.packer = routines.packer(blocking);
        this.panels = new PanelSource(filters, routines);
        this.packed = filters.packed();
        this.inBlocks =
                packed != null || (filters.held() instanceof NarrowOperand narrow && !narrow.widensPartsOfBlocks());
    }

    /** Obtains what reading so many columns needs. */
    void reserve(ProductScratch scratch, int columns) {
        panels.room(scratch, Math.min(depth, blockDepth), columns);
    }

    /** Has tiles that take so many steps read ahead in some rows of a panel, if the filters lie ready in panels. */
    void point(Lookahead ahead, int k, int rows, int n, int steps) {
        if (packed == null) {
            ahead.rest();
            return;
        }
        int start = k / blockDepth * blockDepth;
        int at = packed.offset(start, Math.min(blockDepth, depth - start), n) + (k - start) * blocking.panelWidth();
        ahead.follow(packed.panels(), at, rows * blocking.panelWidth(), steps);
    }

    /**
     * Copies so many rows from {@code k}, and whole panels of columns from {@code n}.
     *
     * @param pitch how far apart the rows are to be
     * @param panelPitch how far apart the panels are to start
     */
    void read(
            ContractionWorker worker,
            ProductScratch scratch,
            int k,
            int rows,
            int n,
            int columns,
            float[] target,
            int at,
            int pitch,
            int panelPitch) {
        int width = blocking.panelWidth();
        int count;
        for (int row = 0; row < rows; row += count) {
            int inBlock = (k + row) % blockDepth;
            int skipped = inBlocks ? inBlock : 0;
            int start = k + row - skipped;
            count = Math.min(rows - row, blockDepth - inBlock);
            int height = inBlocks ? Math.min(blockDepth, depth - start) : count;
            Object array = panels.room(scratch, height, columns).array();
            int source = panels.provide(worker, scratch, start, height, n, columns) + skipped * width;
            for (int column = 0, to = at + row * pitch; column < columns; column += width, to += panelPitch) {
                int from = source + column * Blocking.padded(height);
                if (pitch == width) {
                    System.arraycopy(array, from, target, to, count * width);
                } else {
                    packer.copyLines(array, width, target, to, pitch, from, width, count);
                }
            }
        }
    }
}
