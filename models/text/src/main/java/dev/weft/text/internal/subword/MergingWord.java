package dev.weft.text.internal.subword;

import dev.weft.text.internal.unicode.Utf8Bytes;
import java.util.Arrays;
import java.util.BitSet;

/** A word's tokens as a linked list, and a heap of the merges that are open to neighbours, earliest and leftmost first. */
final class MergingWord {
    private static final int GONE = -1;

    private final MergeRules rules;
    private final BitSet banned;
    private int[] ids;

    /** How many bytes of the word each token covers. */
    private int[] widths;

    private int size;

    /** For each token, its merge with the next. The heap may hold stale ranks, and this says which are current. */
    private long[] merges = {};

    private long[] heap = {};
    private int waiting;

    MergingWord(MergeRules rules, BitSet banned, int capacity) {
        this.rules = rules;
        this.banned = banned;
        this.ids = new int[capacity];
        this.widths = new int[capacity];
    }

    void add(int id, int width) {
        if (size == ids.length) {
            ids = Arrays.copyOf(ids, size * 2);
            widths = Arrays.copyOf(widths, size * 2);
        }
        ids[size] = id;
        widths[size++] = width;
    }

    /** Makes every merge that the rules allow, and returns what is left. */
    WordTokens merge(int[] word) {
        int[] previous = new int[size + 1];
        int[] next = new int[size];
        merges = new long[size];
        heap = new long[size];
        for (int at = 0; at < size; at++) {
            previous[at] = at - 1;
            next[at] = at + 1;
            offer(at, at + 1);
        }
        while (waiting > 0) {
            long first = takeFirst();
            int at = (int) first;
            if (ids[at] != GONE && merges[at] >> 32 == first >> 32) {
                int absorbed = next[at];
                ids[at] = (int) merges[at];
                widths[at] += widths[absorbed];
                ids[absorbed] = GONE;
                next[at] = next[absorbed];
                previous[next[at]] = at;
                offer(at, next[at]);
                offer(previous[at], at);
            }
        }
        return tokens(word);
    }

    /** Offsets add up the tokens' bytes, as Hugging Face's do, even after a character that has no token. */
    private WordTokens tokens(int[] word) {
        WordTokens tokens = new WordTokens();
        int character = 0;
        int bytesIntoCharacter = 0;
        for (int at = 0; at < size; at++) {
            if (ids[at] != GONE) {
                int start = Math.min(character, word.length - 1);
                bytesIntoCharacter += widths[at];
                while (character < word.length && bytesIntoCharacter >= Utf8Bytes.length(word[character])) {
                    bytesIntoCharacter -= Utf8Bytes.length(word[character++]);
                }
                tokens.add(ids[at], start, Math.min(word.length, bytesIntoCharacter > 0 ? character + 1 : character));
            }
        }
        return tokens;
    }

    private void offer(int left, int right) {
        if (left < 0) {
            return;
        }
        long merge = right < size ? rules.merge(ids[left], ids[right]) : MergeRules.NO_MERGE;
        merges[left] = merge == MergeRules.NO_MERGE || banned.get((int) merge) ? MergeRules.NO_MERGE : merge;
        if (merges[left] != MergeRules.NO_MERGE) {
            push(merge >> 32 << 32 | left);
        }
    }

    private void push(long entry) {
        if (waiting == heap.length) {
            heap = Arrays.copyOf(heap, waiting * 2);
        }
        int at = waiting++;
        for (; at > 0 && heap[(at - 1) / 2] > entry; at = (at - 1) / 2) {
            heap[at] = heap[(at - 1) / 2];
        }
        heap[at] = entry;
    }

    private long takeFirst() {
        long first = heap[0];
        long last = heap[--waiting];
        int at = 0;
        for (int child = 1; child < waiting; child = 2 * at + 1) {
            child += child + 1 < waiting && heap[child + 1] < heap[child] ? 1 : 0;
            if (heap[child] >= last) {
                break;
            }
            heap[at] = heap[child];
            at = child;
        }
        heap[at] = last;
        return first;
    }
}
