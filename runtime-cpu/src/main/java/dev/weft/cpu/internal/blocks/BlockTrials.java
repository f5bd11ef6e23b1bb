package dev.weft.cpu.internal.blocks;

import static dev.weft.internal.array.BlockLayout.PANEL_ROWS;

import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.hotspot.Trial;
import dev.weft.internal.array.BlockLayout;
import dev.weft.internal.array.BlockScheme;
import java.util.function.IntConsumer;

/** Practises generated stages on a weight of zeros, and races them against the plain loops. */
public final class BlockTrials {
    private static final int PRACTICE_COUNT = 2;

    private static final int RACE_PANELS = 4;
    private static final int PITCH = RACE_PANELS * PANEL_ROWS;

    private final BlockScratch scratch = new BlockScratch();
    private final int[] words;
    private final float[] floats = new float[Chunk.DEPTH * PANEL_ROWS];
    private final short[] shorts = new short[Chunk.MOST_TILE_PANELS * Chunk.SHORTS];
    private final Span sums = new Span(floats, 0, floats.length);

    private BlockTrials(BlockScheme scheme) {
        this.words = new int[(int) new BlockLayout(scheme, PITCH, Chunk.DEPTH).ints()];
    }

    public static Trial of(BlockScheme scheme, BlockStages stages) {
        BlockTrials trials = new BlockTrials(scheme);
        IntConsumer everyStage = stages instanceof BlockStages.OfRuns ofRuns
                ? count -> trials.call(ofRuns, count)
                : count -> trials.call((BlockStages.OfFloats) stages, count);
        return new Trial(
                Trial.drill(round -> everyStage.accept(PRACTICE_COUNT), () -> everyStage.accept(0)),
                Trial.DRILLS,
                trials.race(BlockMultiplier.staged(scheme, stages)),
                trials.race(BlockMultiplier.plain(scheme)),
                1);
    }

    private void call(BlockStages.OfRuns stages, int count) {
        stages.widenHalves(words, 0, floats, 0, count);
        stages.joinFloats(words, 0, floats, 0, count);
        stages.applyFactors(words, 0, floats, 0, count);
        stages.streamRuns(words, 0, shorts, 0, shorts, 0, count);
        stages.unpackRuns(words, 0, shorts, 0, count);
        stages.multiplyTile(words, 0, shorts, 0, count);
        stages.addRuns(shorts, 0, floats, 0, floats, 0, floats, 0, count);
    }

    private void call(BlockStages.OfFloats stages, int count) {
        stages.widenHalves(words, 0, floats, 0, count);
        stages.joinFloats(words, 0, floats, 0, count);
        stages.streamCodes(words, 0, floats, 0, floats, 0, count);
        stages.addBlocks(floats, 0, floats, 0, floats, 0, count);
        stages.widenCodes(words, 0, 0, BlockLayout.LINE_INTS, floats, 0, BlockLayout.LINE_INTS, count);
    }

    private IntConsumer race(BlockMultiplier multiplier) {
        return round -> {
            multiplier.beginRows(scratch, round % 2 == 0 ? 1 : Chunk.TILE_ROWS, Chunk.DEPTH);
            multiplier.multiply(scratch, words, 0, RACE_PANELS, sums, PITCH);
        };
    }
}
