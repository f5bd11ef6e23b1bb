package dev.weft.cpu.internal.blocks;

import static dev.weft.internal.array.BlockScheme.WORD_BITS;

import dev.weft.internal.array.BlockScheme;

/**
 * How codes of 4 to 6 bits are multiplied, on both tiers and for any number of rows. Activations are {@linkplain LeftRows rounded}
 * to levels of 8 bits, and a <em>run</em> is as many codes as can be summed in 16 bits. For one run after another:
 *
 * <pre>
 * dot = the sum of (code - centre) * level
 * sum = fma(dot * scale, step, sum)                                       without offsets
 * sum = fma(fma(dot, scale, offset * the sum of levels), step, sum)       with offset = fma(centre, scale, minimum)
 *                                                                         or offset = shift * scale
 * </pre>
 *
 * <p>The dot product is exact, so it may be found in any way.
 */
public record CodeRuns(BlockScheme scheme) {
    /** The most codes that have bits in one word. */
    public static final int PIECES = 4;

    /**
     * The bits of one code that lie in one word. A word with too few has a piece of no width.
     *
     * @param code its position in the run
     * @param below how many of the code's bits are in the word before
     */
    public record Piece(int code, int word, int shift, int width, int below) {}

    public int centre() {
        return 1 << (scheme.codeBits() - 1);
    }

    /** Returns the codes in a run. They fill whole words. */
    public int length() {
        return Short.MAX_VALUE / (centre() * LeftRows.HIGHEST_LEVEL);
    }

    public int words() {
        return length() * scheme.codeBits() / WORD_BITS;
    }

    /** Tells whether some codes have bits in two words. */
    public boolean straddles() {
        return WORD_BITS % scheme.codeBits() != 0;
    }

    public int inBlock() {
        return scheme.blockLength() / length();
    }

    public int inGroup() {
        return scheme.groupLength() / length();
    }

    /** Returns how many runs would fit in a header that has factors. */
    public int inHeader() {
        return scheme.hasFactors() ? scheme.headerWords() / words() : 0;
    }

    /** Returns how many {@linkplain LeftRows#terms terms} a run has. */
    public int terms() {
        return 1 + words() * PIECES;
    }

    /** Returns the pieces of a run, word by word and from the lowest bits up. */
    public Piece[] pieces() {
        int bits = scheme.codeBits();
        Piece[] pieces = new Piece[words() * PIECES];
        for (int i = 0; i < pieces.length; i++) {
            int first = i / PIECES * WORD_BITS;
            int code = first / bits + i % PIECES;
            int start = Math.max(first, code * bits);
            int end = Math.min(first + WORD_BITS, (code + 1) * bits);
            pieces[i] = start < end
                    ? new Piece(code, i / PIECES, start - first, end - start, start - code * bits)
                    : new Piece(0, i / PIECES, 0, 0, 0);
        }
        return pieces;
    }
}
