package dev.weft.text.internal.subword;

import dev.weft.error.InvalidInputException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** The merges that a file lists, in the order of their ranks. */
public final class MergeTable implements MergeRules {
    private final long multiplier = ThreadLocalRandom.current().nextLong() | 1;
    private final SubwordVocabulary vocabulary;

    /** A hash table, at most half full, of each merge's rank plus one. */
    private final int[] slots;

    /** By rank, the two ids that merge. */
    private final long[] pairs;

    private final int[] results;

    private MergeTable(SubwordVocabulary vocabulary, int merges) {
        this.vocabulary = vocabulary;
        this.slots = new int[Integer.highestOneBit(merges + 1) * 4];
        this.pairs = new long[merges];
        this.results = new int[merges];
    }

    /**
     * Indexes merges.
     *
     * @param halves the left and the right token of each merge in turn
     * @param continuation what a token within a word starts with, and loses when it is joined to the one before
     */
    public static MergeTable ofHalves(SubwordVocabulary vocabulary, TokenList halves, String continuation) {
        MergeTable table = new MergeTable(vocabulary, halves.size() / 2);
        int lost = continuation.codePointCount(0, continuation.length());
        for (int rank = 0; rank < halves.size() / 2; rank++) {
            table.add(rank, halves, 2 * rank, lost);
        }
        return table;
    }

    /** Indexes merges that are written as two tokens with a space between them. It keeps none of the strings. */
    public static MergeTable ofLines(SubwordVocabulary vocabulary, List<String> merges) {
        MergeTable table = new MergeTable(vocabulary, merges.size());
        TokenList halves = new TokenList();
        for (int rank = 0; rank < merges.size(); rank++) {
            char[] merge = merges.get(rank).toCharArray();
            halves.clear();
            addHalves(merge, 0, merge.length, halves);
            table.add(rank, halves, 0, 0);
        }
        return table;
    }

    /** Adds the halves of a merge that is written as two tokens with a space between them. */
    public static void addHalves(char[] merge, int from, int to, TokenList halves) {
        int space = from + 1;
        while (space < to && merge[space] != ' ') {
            space++;
        }
        if (space >= to) {
            throw new InvalidInputException("the merge '" + new String(merge, from, to - from)
                    + "' is not two tokens with a space between them");
        }
        halves.add(merge, from, space);
        halves.add(merge, space + 1, to);
    }

    private void add(int rank, TokenList halves, int first, int lost) {
        int[] text = halves.codePoints();
        int start = halves.start(first);
        int middle = halves.start(first + 1);
        int end = middle + halves.length(first + 1);
        int left = vocabulary.find(text, start, middle);
        int right = vocabulary.find(text, middle, end);
        int merged = vocabulary.find(text, start, middle, text, Math.min(end, middle + lost), end);
        if (left == SubwordVocabulary.NONE || right == SubwordVocabulary.NONE || merged == SubwordVocabulary.NONE) {
            throw new InvalidInputException("the merge of '" + halves.get(first) + "' and '" + halves.get(first + 1)
                    + "' needs a token that the vocabulary lacks");
        }
        pairs[rank] = pair(left, right);
        results[rank] = merged;
        slots[slot(pairs[rank])] = rank + 1;
    }

    @Override
    public long merge(int left, int right) {
        int rank = slots[slot(pair(left, right))] - 1;
        return rank < 0 ? NO_MERGE : (long) rank << 32 | results[rank];
    }

    private static long pair(int left, int right) {
        return (long) left << 32 | right;
    }

    private int slot(long pair) {
        int slot = (int) (SubwordVocabulary.extend(pair * multiplier, 0) >>> 32) & (slots.length - 1);
        while (slots[slot] != 0 && pairs[slots[slot] - 1] != pair) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }
}
