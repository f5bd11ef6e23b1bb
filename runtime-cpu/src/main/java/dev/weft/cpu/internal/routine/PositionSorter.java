package dev.weft.cpu.internal.routine;

import dev.weft.cpu.internal.launch.Seat;
import java.util.Arrays;

/**
 * One thread's list of positions in a row, which it puts in the order of their keys. Positions with equal keys must be
 * added in ascending order, and stay in it.
 *
 * <p>It sorts by radix. A word holds a position below the leading 32 bits in which the keys differ, so each pass moves one
 * long for each element. Keys that agree in those bits are then sorted again, by the rest.
 */
final class PositionSorter {
    static final Seat.Equipment<PositionSorter> OF_SEAT = seat -> new PositionSorter();

    private static final int POSITION_BITS = 31;
    private static final int MOST_INSERTED = 40;

    /** The counts of such a digit, and the line that each is filling, about fit the first-level cache. */
    private static final int WIDEST_DIGIT = 11;

    /** Among keys in random order, a selection finds its count of better ones each time that it has seen twice as many. */
    private static final int MOST_ROUNDS_BY_CHANCE = 32;

    private static final int NO_BAR = -1;

    private final int[] counts = new int[1 << WIDEST_DIGIT];
    private long[] words = {};
    private long[] spare = {};
    private int size;

    /** Empties the list, and makes room for so many positions. */
    void clear(int capacity) {
        if (words.length < capacity) {
            words = new long[capacity];
            spare = new long[capacity];
        }
        size = 0;
    }

    void add(int position) {
        words[size++] = position;
    }

    int size() {
        return size;
    }

    int position(int rank) {
        return (int) words[rank] & Integer.MAX_VALUE;
    }

    /**
     * Makes the list start with the first {@code count} positions of a range in the keys' order, at a linear cost. Keys that keep
     * getting better would all be sorted on the way, so then it starts again, with a bar that it takes from a sample.
     */
    void select(SortKeys keys, int from, int to, int count) {
        if (!collect(keys, from, to, count, NO_BAR, MOST_ROUNDS_BY_CHANCE)) {
            collect(keys, from, to, count, bar(keys, from, to, count), Integer.MAX_VALUE);
        }
    }

    /** Makes the list a sample from a range, in order. */
    void sortSample(SortKeys keys, int from, int to, int samples) {
        clear(samples);
        int gap = (to - from) / samples;
        for (int i = 0; i < samples; i++) {
            // Even steps would see a single column of a flattened table.
            add(from + i * gap + (int) ((long) i * i % gap));
        }
        sort(keys);
    }

    /** Returns a position that at least {@code count} others of the range come before, if a sample shows one. */
    private int bar(SortKeys keys, int from, int to, int count) {
        sortSample(keys, from, to, (int) Math.sqrt((double) (to - from) * count));
        int rank = count;
        while (rank < size && keys.at(position(rank)) == keys.at(position(count - 1))) {
            rank++;
        }
        return rank < size ? position(rank) : NO_BAR;
    }

    /** Looks for positions that come before the last of the best so far. Tells whether so many times the count were all. */
    private boolean collect(SortKeys keys, int from, int to, int count, int bar, int rounds) {
        return count <= MOST_INSERTED
                ? collectByInsertion(keys, from, to, count, bar, (long) rounds * count)
                : collectInRounds(keys, from, to, count, bar, rounds);
    }

    private boolean collectByInsertion(SortKeys keys, int from, int to, int count, int bar, long insertions) {
        clear(count);
        long[] best = spare;
        long[] positions = words;
        int rival = bar;
        int next = from;
        for (long done = 0; done < insertions; done++, next++) {
            next = rival == NO_BAR ? next : keys.nextBefore(rival, next, to);
            if (next == to) {
                return true;
            }
            long key = keys.at(next);
            int at = size < count ? size++ : count - 1;
            for (; at > 0 && best[at - 1] > key; at--) {
                best[at] = best[at - 1];
                positions[at] = positions[at - 1];
            }
            best[at] = key;
            positions[at] = next;
            rival = size == count ? position(count - 1) : bar;
        }
        return false;
    }

    /** Each round fills a list of twice the count, and keeps the better half. */
    private boolean collectInRounds(SortKeys keys, int from, int to, int count, int bar, int rounds) {
        int capacity = (int) Math.min(to - from, 2L * count);
        clear(capacity);
        int next = from;
        while (bar == NO_BAR && size < capacity) {
            add(next++);
        }
        for (int round = 0, rival = bar; round < rounds; round++) {
            while (size < capacity && (next = keys.nextBefore(rival, next, to)) < to) {
                add(next++);
            }
            sort(keys);
            if (next == to) {
                return true;
            }
            size = count;
            rival = position(count - 1);
        }
        return false;
    }

    void sort(SortKeys keys) {
        sort(keys, 0, size);
    }

    /** Reorders a range of longs as the list has reordered the positions from 0 on. */
    void permute(long[] values, int start) {
        System.arraycopy(values, start, spare, 0, size);
        for (int rank = 0; rank < size; rank++) {
            values[start + rank] = spare[position(rank)];
        }
    }

    private void sort(SortKeys keys, int from, int to) {
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        for (int i = from; i < to; i++) {
            long key = keys.at(position(i));
            spare[i] = key;
            least = Math.min(least, key);
            greatest = Math.max(greatest, key);
        }
        int bits = Long.SIZE - Long.numberOfLeadingZeros(greatest - least);
        int dropped = Math.max(0, bits - Integer.SIZE);
        for (int i = from; i < to; i++) {
            words[i] = (((spare[i] - least) >>> dropped) << POSITION_BITS) | position(i);
        }
        if (to - from <= MOST_INSERTED) {
            sortByInsertion(from, to);
        } else if (bits > 0) {
            sortByDigits(from, to, bits - dropped);
        }
        if (dropped > 0) {
            sortTies(keys, from, to);
        }
    }

    private void sortTies(SortKeys keys, int from, int to) {
        for (int first = from, end; first < to; first = end) {
            end = first + 1;
            while (end < to && (words[end] ^ words[first]) >>> POSITION_BITS == 0) {
                end++;
            }
            if (end - first > 1) {
                sort(keys, first, end);
            }
        }
    }

    private void sortByInsertion(int from, int to) {
        for (int i = from + 1; i < to; i++) {
            long word = words[i];
            int at = i;
            for (; at > from && words[at - 1] > word; at--) {
                words[at] = words[at - 1];
            }
            words[at] = word;
        }
    }

    private void sortByDigits(int from, int to, int bits) {
        int widest = Math.min(WIDEST_DIGIT, Integer.SIZE - Integer.numberOfLeadingZeros(to - from));
        int passes = (bits + widest - 1) / widest;
        int width = (bits + passes - 1) / passes;
        for (int pass = 0; pass < passes; pass++) {
            boolean even = pass % 2 == 0;
            distribute(even ? words : spare, even ? spare : words, from, to, POSITION_BITS + pass * width, 1 << width);
        }
        if (passes % 2 != 0) {
            System.arraycopy(spare, from, words, from, to - from);
        }
    }

    private void distribute(long[] source, long[] target, int from, int to, int shift, int radix) {
        int[] next = counts;
        int mask = radix - 1;
        Arrays.fill(next, 0, radix, 0);
        for (int i = from; i < to; i++) {
            next[(int) (source[i] >>> shift) & mask]++;
        }
        for (int digit = 0, at = from; digit < radix; digit++) {
            int count = next[digit];
            next[digit] = at;
            at += count;
        }
        for (int i = from; i < to; i++) {
            long word = source[i];
            target[next[(int) (word >>> shift) & mask]++] = word;
        }
    }
}
