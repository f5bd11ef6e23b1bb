package dev.weft.cpu.internal.blocks;

import static dev.weft.internal.array.BlockLayout.PANEL_ROWS;

import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.loops.BlockLoops;
import dev.weft.internal.array.BlockScheme;

/**
 * Multiplies floats by codes in plain loops. A block's even and odd terms are summed apart, each in order. The two are then added,
 * shifted, scaled, and added to the sum.
 */
final class PlainFloatMultiplier extends BlockMultiplier {
    PlainFloatMultiplier(BlockScheme scheme) {
        super(scheme);
    }

    @Override
    public void multiply(BlockScratch scratch, int[] words, int at, int panels, Span sums, int pitch) {
        LeftRows left = scratch.left;
        clear(sums, pitch, left.rows, panels);
        int group = at;
        for (int panel = 0; panel < panels; panel++) {
            for (int k = 0; k < left.depth; k += groupLength, group += groupInts) {
                for (int row = 0; row < left.rows; row++) {
                    int to = sums.start() + row * pitch + panel * PANEL_ROWS;
                    int position = left.position(row, k);
                    float total = left.totals[position / groupLength];
                    BlockLoops.addBlock(scheme, words, group, left.values, position, total, (float[]) sums.array(), to);
                }
            }
        }
    }
}
