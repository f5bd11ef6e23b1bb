package dev.weft.cpu.internal.blocks;

import static dev.weft.internal.array.BlockLayout.LINE_INTS;
import static dev.weft.internal.array.BlockLayout.PANEL_ROWS;
import static dev.weft.internal.array.BlockScheme.WORD_BITS;

import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.internal.array.BlockScheme;
import java.util.Arrays;

/** Multiplies rows by the panels of weights with one scheme. All threads share it, and all kinds give the same bits. */
public abstract class BlockMultiplier {
    public static final int MOST_PANELS = 16;

    final BlockScheme scheme;
    final CodeRuns runs;
    final CodeRuns.Piece[] pieces;
    final int groupInts;
    final int groupLength;
    final int groupShift;
    final int runLength;

    BlockMultiplier(BlockScheme scheme) {
        this.scheme = scheme;
        this.runs = new CodeRuns(scheme);
        this.pieces = runs.pieces();
        this.groupInts = scheme.groupWords() * LINE_INTS;
        this.groupLength = scheme.groupLength();
        this.groupShift = Integer.numberOfTrailingZeros(groupLength);
        this.runLength = runs.length();
    }

    /** Returns the one that needs no generated code. */
    public static BlockMultiplier plain(BlockScheme scheme) {
        return scheme.roundsActivations() ? new PlainRunMultiplier(scheme) : new PlainFloatMultiplier(scheme);
    }

    public static BlockMultiplier staged(BlockScheme scheme, BlockStages stages) {
        return stages instanceof BlockStages.OfRuns ofRuns
                ? new StagedRunMultiplier(scheme, ofRuns)
                : new StagedFloatMultiplier(scheme, (BlockStages.OfFloats) stages);
    }

    /** Makes room for so many rows of the left operand, in place of those that the thread holds. */
    public void beginRows(BlockScratch scratch, int rows, int depth) {
        scratch.left.reset(runs, rows, depth);
    }

    /** Takes one {@link Chunk} of one of those rows. */
    public final void take(BlockScratch scratch, int row, int k, float[] line, int at) {
        LeftRows left = scratch.left;
        int length = Math.min(Chunk.DEPTH, left.depth - k);
        int position = left.position(row, k);
        if (!scheme.roundsActivations()) {
            left.keep(scheme, line, at, length, position);
            return;
        }
        left.round(line, at, length, position, runLength);
        for (int i = 0, run = position / runLength; i < length && left.isStreamed(); i += runLength, run++) {
            left.findTerms(runs, pieces, run, position + i);
        }
    }

    /** Sets rows of sums, which lie a pitch apart, to the product of the rows and up to {@link #MOST_PANELS} panels. */
    public abstract void multiply(BlockScratch scratch, int[] words, int at, int panels, Span sums, int pitch);

    final int panelInts(LeftRows left) {
        return left.depth / groupLength * groupInts;
    }

    /** Reads the scales, and any offsets, of so many groups into the floats of a {@link Chunk}. */
    final void readHeaders(BlockStages stages, int[] words, int at, float[] floats, int to, int groups) {
        readReals(stages, scheme.scaleBits(), words, at, floats, to, groups);
        if (scheme.hasOffsets()) {
            int offsets = at + scheme.scaleBits() / WORD_BITS * LINE_INTS;
            readReals(stages, scheme.offsetBits(), words, offsets, floats, to + Chunk.OFFSETS, groups);
        }
    }

    private static void readReals(
            BlockStages stages, int bits, int[] words, int at, float[] floats, int to, int groups) {
        if (bits == WORD_BITS) {
            stages.widenHalves(words, at, floats, to, groups);
        } else {
            stages.joinFloats(words, at, floats, to, groups);
        }
    }

    static void clear(Span sums, int pitch, int rows, int panels) {
        for (int row = 0; row < rows; row++) {
            int start = sums.start() + row * pitch;
            Arrays.fill((float[]) sums.array(), start, start + panels * PANEL_ROWS, 0);
        }
    }
}
