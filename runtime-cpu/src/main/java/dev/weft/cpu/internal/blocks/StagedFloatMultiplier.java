package dev.weft.cpu.internal.blocks;

import static dev.weft.internal.array.BlockLayout.PANEL_ROWS;

import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.internal.array.BlockScheme;

/** Multiplies a few rows of floats by codes through generated stages, which read each panel from its first byte to its last. */
final class StagedFloatMultiplier extends BlockMultiplier {
    private final BlockStages.OfFloats stages;

    StagedFloatMultiplier(BlockScheme scheme, BlockStages.OfFloats stages) {
        super(scheme);
        this.stages = stages;
    }

    @Override
    public void multiply(BlockScratch scratch, int[] words, int at, int panels, Span sums, int pitch) {
        LeftRows left = scratch.left;
        float[] floats = (float[]) scratch.floats.array();
        int floatsAt = scratch.floats.start();
        clear(sums, pitch, left.rows, panels);
        int chunk = at;
        for (int panel = 0; panel < panels; panel++) {
            for (int k = 0; k < left.depth; k += Chunk.DEPTH) {
                int blocks = Math.min(Chunk.DEPTH, left.depth - k) / groupLength;
                for (int row = 0; row < left.rows; row++) {
                    stages.streamCodes(words, chunk, left.values, left.position(row, k), floats, floatsAt, blocks);
                    if (row == 0) {
                        // The scales lie among the codes, so reading them first would take memory out of order.
                        readHeaders(stages, words, chunk, floats, floatsAt, blocks);
                    }
                    int to = sums.start() + row * pitch + panel * PANEL_ROWS;
                    stages.addBlocks(
                            floats,
                            floatsAt,
                            left.totals,
                            left.position(row, k) >> groupShift,
                            (float[]) sums.array(),
                            to,
                            blocks);
                }
                chunk += blocks * groupInts;
            }
        }
    }
}
