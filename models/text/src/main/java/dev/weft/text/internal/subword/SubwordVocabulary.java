package dev.weft.text.internal.subword;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Finds tokens by their code points. A hash can be extended by one code point at a time, so one table answers the
 * questions of a trie, and takes far less time to build.
 */
public final class SubwordVocabulary {
    /** The id of what is not a token. */
    public static final int NONE = -1;

    private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;
    private static final int INITIALS = 1 << 16;

    private final TokenList tokens;

    /** Differs from run to run, so that no file can fill one part of the table. */
    private final long seed = ThreadLocalRandom.current().nextLong();

    /** The lower half of a hash above the id plus one, or zero. */
    private final long[] slots;

    private final int shift;

    /** The length of the longest token, by the low bits of its first code point. */
    private final short[] longest = new short[INITIALS];

    /** Indexes tokens. Of two that are equal, the later is found. */
    public SubwordVocabulary(TokenList tokens) {
        tokens.trim();
        this.tokens = tokens;
        this.slots = new long[Integer.highestOneBit(tokens.size() + 1) * 4];
        this.shift = Long.SIZE - Integer.numberOfTrailingZeros(slots.length);
        for (int id = 0; id < tokens.size(); id++) {
            index(id);
        }
    }

    private void index(int id) {
        int[] text = tokens.codePoints();
        int from = tokens.start(id);
        int to = from + tokens.length(id);
        long hash = hash(seed, text, from, to);
        int slot = slot(hash, text, 0, 0, text, from, to);

        slots[slot] = hash << 32 | (id + 1);
        if (from < to && longest[text[from] % INITIALS] < to - from) {
            longest[text[from] % INITIALS] = (short) (to - from);
        }
    }

    /** Returns the tokens by their ids. */
    public TokenList tokens() {
        return tokens;
    }

    /** Returns the id of a token, or {@link #NONE}. */
    public int find(String token) {
        int[] text = token.codePoints().toArray();
        return find(text, 0, text.length);
    }

    int find(int[] text, int from, int to) {
        return find(hash(seed, text, from, to), text, from, to);
    }

    /** Finds a range whose hash is known. */
    int find(long hash, int[] text, int from, int to) {
        return (int) slots[slot(hash, text, 0, 0, text, from, to)] - 1;
    }

    /** Finds one range followed by another. */
    int find(int[] head, int headFrom, int headTo, int[] tail, int tailFrom, int tailTo) {
        long hash = hash(hash(seed, head, headFrom, headTo), tail, tailFrom, tailTo);
        return (int) slots[slot(hash, head, headFrom, headTo, tail, tailFrom, tailTo)] - 1;
    }

    /** Returns a length that no token with this first code point exceeds. */
    int longestFrom(int codePoint) {
        return longest[codePoint % INITIALS];
    }

    /** Returns the ids of {@code <0x00>} to {@code <0xFF>}. */
    int[] byteTokens() {
        int[] ids = new int[256];
        Arrays.setAll(ids, value -> find("<0x" + HexFormat.of().withUpperCase().toHexDigits((byte) value) + ">"));
        return ids;
    }

    long emptyHash() {
        return seed;
    }

    static long extend(long hash, int codePoint) {
        return (Long.rotateLeft(hash, 29) ^ codePoint) * MULTIPLIER;
    }

    static long hash(long start, int[] text, int from, int to) {
        long hash = start;
        for (int at = from; at < to; at++) {
            hash = extend(hash, text[at]);
        }
        return hash;
    }

    /** Returns the slot of the token that two ranges spell, or the empty slot where it would go. */
    private int slot(long hash, int[] head, int headFrom, int headTo, int[] tail, int tailFrom, int tailTo) {
        int[] known = tokens.codePoints();
        int slot = (int) (hash >>> shift);
        for (; slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
            int id = (int) slots[slot] - 1;
            if ((int) (slots[slot] >>> 32) == (int) hash
                    && tokens.length(id) == headTo - headFrom + tailTo - tailFrom) {
                int middle = tokens.start(id) + headTo - headFrom;
                if (same(known, tokens.start(id), head, headFrom, headTo)
                        && same(known, middle, tail, tailFrom, tailTo)) {
                    break;
                }
            }
        }
        return slot;
    }

    /** Tokens are short, and this loop starts sooner than {@code Arrays.equals}. */
    private static boolean same(int[] known, int start, int[] text, int from, int to) {
        for (int at = from; at < to; at++) {
            if (known[start + at - from] != text[at]) {
                return false;
            }
        }
        return true;
    }
}
