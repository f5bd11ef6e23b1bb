package dev.weft.cpu.internal.blocks;

import dev.weft.cpu.internal.loops.BlockLoops;
import dev.weft.cpu.internal.math.Multiples;
import dev.weft.internal.array.BlockScheme;

/**
 * Some rows of a product's left operand, in the form in which they meet the codes. They stay floats, unless the scheme
 * rounds them. Then every 32 are rounded to multiples of a <em>step</em>, which is a 127th of the largest of them.
 *
 * <p>They are stored a {@link Chunk} at a time, so that all rows of one are together.
 */
public final class LeftRows {
    static final int HIGHEST_LEVEL = 127;

    /** So many rows each read the packed codes. More are better served by unpacking them first. */
    public static final int MOST_STREAMED = 3;

    private static final int ROUNDED_TOGETHER = 32;

    /** Adding this to a small float leaves the nearest integer in its lowest bits. */
    private static final float ROUNDER = 0x1.8p23f;

    int rows;
    int depth;

    float[] values = {};

    /** For each block of the values, their sum, which meets its shift. */
    float[] totals = {};

    /** Each int has a level in both halves, because only a broadcast of 32 bits is a mere load. */
    int[] levels = {};

    /** For each run, its step and the sum of its levels. */
    float[] steps = {};

    /**
     * For each run of a streamed row, the value that its dot product starts from, and a factor for each of its pieces. A word that
     * is shifted right to a piece also has the pieces above that one. Rather than mask them, each factor takes away what the one
     * before has added too much, which comes out exactly in 16 bits. They begin after room for the runs {@linkplain CodeRuns#inHeader in a header}.
     */
    short[] terms = {};

    /** Begins anew with so many rows. It allocates only if they need more room than any before. */
    void reset(CodeRuns runs, int rowCount, int rowLength) {
        rows = rowCount;
        depth = rowLength;
        int length = position(0, (int) Multiples.roundUp(depth, Chunk.DEPTH));
        if (!runs.scheme().roundsActivations()) {
            int blocks = length / runs.scheme().blockLength();
            totals = totals.length >= blocks ? totals : new float[blocks];
            values = values.length >= length ? values : new float[length];
            return;
        }
        int runCount = length / runs.length();
        int termCount = isStreamed() ? (runs.inHeader() + runCount) * runs.terms() : 0;
        // The last tile may read more rows than there are.
        int levelCount = length + Chunk.TILE_ROWS * Chunk.DEPTH;
        levels = levels.length >= levelCount ? levels : new int[levelCount];
        steps = steps.length >= 2 * runCount ? steps : new float[2 * runCount];
        terms = terms.length >= termCount ? terms : new short[termCount];
    }

    boolean isStreamed() {
        return rows <= MOST_STREAMED;
    }

    /** Returns where an element is among the values or the levels. */
    int position(int row, int k) {
        return (k / Chunk.DEPTH * rows + row) * Chunk.DEPTH + k % Chunk.DEPTH;
    }

    /** Takes part of a line as the values from a position on. */
    void keep(BlockScheme scheme, float[] line, int at, int length, int position) {
        float unit = BlockLoops.unit(scheme);
        for (int i = 0; i < length; i++) {
            values[position + i] = line[at + i] * unit;
        }
        int blockLength = scheme.blockLength();
        for (int start = 0; start < length && scheme.hasShifts(); start += blockLength) {
            float total = 0;
            for (int i = start; i < start + blockLength; i++) {
                total += line[at + i];
            }
            totals[(position + start) / blockLength] = total;
        }
    }

    /** Rounds part of a line, for runs of this length, to the levels from a position on. */
    void round(float[] line, int at, int length, int position, int runLength) {
        int run = position / runLength;
        for (int i = 0; i < length; i += ROUNDED_TOGETHER) {
            float step = Math.max(largest(line, at + i) / HIGHEST_LEVEL, Float.MIN_NORMAL);
            float inverse = 1 / step;
            for (int j = i; j < i + ROUNDED_TOGETHER; j += runLength, run++) {
                steps[2 * run] = step;
                steps[2 * run + 1] = (float) roundRun(line, at + j, runLength, inverse, position + j);
            }
        }
    }

    /** Finds the terms of a run from its levels. */
    void findTerms(CodeRuns runs, CodeRuns.Piece[] pieces, int run, int position) {
        int to = (runs.inHeader() + run) * (pieces.length + 1);
        terms[to] = (short) (-runs.centre() * (int) steps[2 * run + 1]);
        int excess = 0;
        for (int i = 0; i < pieces.length; i++) {
            CodeRuns.Piece piece = pieces[i];
            int factor = levels[position + piece.code()] << piece.below();
            terms[to + 1 + i] = (short) (i % CodeRuns.PIECES == 0 ? factor : factor - excess);
            excess = factor << piece.width();
        }
    }

    /** Magnitudes have the order of their bits, and a NaN has the largest. */
    private static float largest(float[] line, int at) {
        int bits = 0;
        for (int i = 0; i < ROUNDED_TOGETHER; i++) {
            bits = Math.max(bits, Float.floatToRawIntBits(line[at + i]) & Integer.MAX_VALUE);
        }
        return Float.intBitsToFloat(bits);
    }

    private int roundRun(float[] line, int at, int length, float inverse, int to) {
        int[] target = levels;
        int total = 0;
        for (int i = 0; i < length; i++) {
            int level = (byte) Float.floatToRawIntBits(line[at + i] * inverse + ROUNDER);
            target[to + i] = (level << Short.SIZE) | (level & 0xffff);
            total += level;
        }
        return total;
    }
}
