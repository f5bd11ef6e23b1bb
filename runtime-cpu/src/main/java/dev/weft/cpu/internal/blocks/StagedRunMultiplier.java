package dev.weft.cpu.internal.blocks;

import static dev.weft.internal.array.BlockLayout.LINE_INTS;
import static dev.weft.internal.array.BlockLayout.PANEL_ROWS;

import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.internal.array.BlockScheme;

/** Multiplies by codes of 4 to 6 bits through generated stages. */
final class StagedRunMultiplier extends BlockMultiplier {
    private final BlockStages.OfRuns stages;

    // These lengths are powers of two, and a division would cost as much as the words of a run.
    private final int runShift;
    private final int blockShift;

    private final int headerRuns;
    private final int headerRunInts;

    StagedRunMultiplier(BlockScheme scheme, BlockStages.OfRuns stages) {
        super(scheme);
        this.stages = stages;
        this.runShift = Integer.numberOfTrailingZeros(runLength);
        this.blockShift = Integer.numberOfTrailingZeros(scheme.blockLength());
        this.headerRuns = runs.inHeader();
        this.headerRunInts = headerRuns * runs.words() * LINE_INTS;
    }

    /** A few rows read the weight in the order in which it is stored. Many keep a chunk of theirs in the cache for all panels. */
    @Override
    public void multiply(BlockScratch scratch, int[] words, int at, int panels, Span sums, int pitch) {
        LeftRows left = scratch.left;
        clear(sums, pitch, left.rows, panels);
        int panelInts = panelInts(left);
        if (left.isStreamed()) {
            for (int panel = 0; panel < panels; panel++) {
                for (int k = 0; k < left.depth; k += Chunk.DEPTH) {
                    stream(scratch, words, at + panel * panelInts, k, sums, panel * PANEL_ROWS, pitch);
                }
            }
        } else {
            for (int k = 0; k < left.depth; k += Chunk.DEPTH) {
                for (int panel = 0; panel < panels; panel += stages.tilePanels()) {
                    int together = Math.min(stages.tilePanels(), panels - panel);
                    tile(scratch, words, at + panel * panelInts, together, k, sums, panel * PANEL_ROWS, pitch);
                }
            }
        }
    }

    /**
     * A processor fetches ahead best for a load that moves on by the same distance every time. So the codes are read before the
     * scales, and a long header is {@linkplain CodeRuns#inHeader taken for runs}, whose dot products nobody uses.
     */
    private void stream(BlockScratch scratch, int[] words, int panel, int k, Span sums, int column, int pitch) {
        LeftRows left = scratch.left;
        int length = Math.min(Chunk.DEPTH, left.depth - k);
        int count = length >> runShift;
        int chunk = panel + (k >> groupShift) * groupInts;
        for (int row = 0; row < left.rows; row++) {
            int run = left.position(row, k) >> runShift;
            stages.streamRuns(
                    words,
                    chunk - headerRunInts,
                    left.terms,
                    run * (pieces.length + 1),
                    (short[]) scratch.shorts.array(),
                    scratch.shorts.start(),
                    headerRuns + count);
            if (row == 0) {
                findScales(scratch, 0, words, chunk, length);
            }
            addRuns(scratch, 0, headerRuns * PANEL_ROWS, run, sums, row * pitch + column, count);
        }
    }

    private void tile(
            BlockScratch scratch, int[] words, int first, int panels, int k, Span sums, int column, int pitch) {
        LeftRows left = scratch.left;
        short[] shorts = (short[]) scratch.shorts.array();
        int length = Math.min(Chunk.DEPTH, left.depth - k);
        int count = length >> runShift;
        for (int panel = 0; panel < panels; panel++) {
            int chunk = first + panel * panelInts(left) + (k >> groupShift) * groupInts;
            findScales(scratch, panel, words, chunk, length);
            stages.unpackRuns(words, chunk, shorts, scratch.shorts.start() + panel * Chunk.SHORTS, count);
        }
        int firstRun = left.position(0, k) >> runShift;
        int rowRuns = Chunk.DEPTH >> runShift;
        for (int row = 0; row < left.rows; row++) {
            if (row % Chunk.TILE_ROWS == 0) {
                stages.multiplyTile(left.levels, left.position(row, k), shorts, scratch.shorts.start(), count);
            }
            for (int panel = 0; panel < panels; panel++) {
                int to = row * pitch + column + panel * PANEL_ROWS;
                addRuns(
                        scratch,
                        panel,
                        row % Chunk.TILE_ROWS * Chunk.DOTS_PITCH,
                        firstRun + row * rowRuns,
                        sums,
                        to,
                        count);
            }
        }
    }

    private void findScales(BlockScratch scratch, int tilePanel, int[] words, int chunk, int length) {
        float[] floats = (float[]) scratch.floats.array();
        int floatsAt = scratch.floats.start() + tilePanel * Chunk.FLOATS;
        int headers = floatsAt + (scheme.hasFactors() ? Chunk.GROUP_SCALES : 0);
        readHeaders(stages, words, chunk, floats, headers, length >> groupShift);
        if (scheme.hasOffsets() || scheme.hasFactors()) {
            stages.applyFactors(words, chunk, floats, floatsAt, length >> blockShift);
        }
    }

    private void addRuns(BlockScratch scratch, int tilePanel, int dots, int run, Span sums, int to, int count) {
        stages.addRuns(
                (short[]) scratch.shorts.array(),
                scratch.shorts.start() + tilePanel * Chunk.SHORTS + dots,
                (float[]) scratch.floats.array(),
                scratch.floats.start() + tilePanel * Chunk.FLOATS,
                scratch.left.steps,
                2 * run,
                (float[]) sums.array(),
                sums.start() + to,
                count);
    }
}
