package dev.weft.cli.internal.explain;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A stretch of a sequence that is the same {@code length} items {@code times} over. */
record Repeat(int start, int length, int times) {
    /** Bounds the search, which keeps it linear. A layer has a few dozen launches at most. */
    private static final int MAX_LENGTH = 256;

    /** Folding fewer items, such as the three projections of attention, hides more than it saves. */
    private static final int MIN_FOLDED = 4;

    /** Covers the sequence from the left, each time with the longest repeat; an item in none stands alone. */
    static List<Repeat> fold(List<?> items) {
        List<Repeat> repeats = new ArrayList<>();
        int start = 0;
        while (start < items.size()) {
            Repeat best = new Repeat(start, 1, 1);
            for (int length = 1; length <= MAX_LENGTH; length++) {
                int end = start + length;
                while (end < items.size() && items.get(end).equals(items.get(end - length))) {
                    end++;
                }
                Repeat found = new Repeat(start, length, (end - start) / length);
                if (found.times > 1 && found.span() >= MIN_FOLDED && found.span() > best.span()) {
                    best = found;
                }
            }
            repeats.add(best);
            start += best.span();
        }
        return repeats;
    }

    /** Returns the item at an offset into each round. */
    <T> List<T> rounds(List<T> items, int offset) {
        return IntStream.range(0, times)
                .mapToObj(round -> items.get(start + round * length + offset))
                .toList();
    }

    int span() {
        return length * times;
    }
}
