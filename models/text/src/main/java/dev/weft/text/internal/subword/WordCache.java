package dev.weft.text.internal.subword;

import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the tokens of short words. A word has one slot, and replaces whatever is there, so the size is fixed.
 * Threads need no lock: an entry is immutable, and one that is lost is computed again.
 */
public final class WordCache {
    private static final int SLOT_BITS = 15;
    private static final int MAX_WORD_LENGTH = 40;
    private static final BitSet NO_BAN = new BitSet();

    private record CachedWord(int[] word, WordTokens tokens) {}

    private final SubwordModel model;
    private final @Nullable CachedWord[] slots = new CachedWord[1 << SLOT_BITS];

    /** Creates an empty cache in front of a model. */
    public WordCache(SubwordModel model) {
        this.model = model;
    }

    /** Returns the tokens of a range of code points. */
    public WordTokens tokenize(int[] text, int from, int to) {
        if (to - from > MAX_WORD_LENGTH) {
            return model.tokenize(Arrays.copyOfRange(text, from, to), NO_BAN);
        }
        int slot = (int) (SubwordVocabulary.hash(1, text, from, to) >>> (Long.SIZE - SLOT_BITS));
        CachedWord cached = slots[slot];
        if (cached == null || !Arrays.equals(cached.word, 0, cached.word.length, text, from, to)) {
            int[] word = Arrays.copyOfRange(text, from, to);
            cached = new CachedWord(word, model.tokenize(word, NO_BAN));
            slots[slot] = cached;
        }
        return cached.tokens;
    }
}
