package dev.weft.text.internal.subword;

import java.util.Arrays;
import java.util.BitSet;

/** Says which neighbouring tokens of a word merge, and how early. */
@FunctionalInterface
public interface MergeRules {
    /** The result for a pair that does not merge. */
    long NO_MERGE = -1;

    /** Returns the rank of a merge, which is not negative, above the id of its result; or {@link #NO_MERGE}. */
    long merge(int left, int right);

    /**
     * Returns SentencePiece's rules: a pair merges if it spells a token, and the highest score goes first.
     *
     * @param mergeable the tokens that a merge may give
     */
    static MergeRules byScore(SubwordVocabulary vocabulary, float[] scores, BitSet mergeable) {
        TokenList tokens = vocabulary.tokens();
        int[] text = tokens.codePoints();
        float[] sorted = scores.clone();
        Arrays.sort(sorted);
        return (left, right) -> {
            int head = tokens.start(left);
            int tail = tokens.start(right);
            int id = vocabulary.find(text, head, head + tokens.length(left), text, tail, tail + tokens.length(right));
            if (id == SubwordVocabulary.NONE || !mergeable.get(id)) {
                return NO_MERGE;
            }
            // Equal scores are found at the same place, so they share a rank.
            long rank = (long) sorted.length - Arrays.binarySearch(sorted, scores[id]);
            return rank << 32 | id;
        };
    }
}
