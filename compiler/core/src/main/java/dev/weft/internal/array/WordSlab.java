package dev.weft.internal.array;

import org.jspecify.annotations.Nullable;

/** An array that holds the words of one weight or of several. It is allocated when the first of them is packed. */
public final class WordSlab {
    private long length;
    private int @Nullable [] words;

    /** Where in a slab one weight lies. */
    public record Place(WordSlab slab, int start, BlockLayout layout) {
        /** Returns the place of a weight that has a slab to itself. */
        public static Place alone(BlockLayout layout) {
            return new WordSlab().reserve(layout);
        }
    }

    /** Tells whether another weight can be added without the slab exceeding so many ints. */
    public synchronized boolean hasRoom(BlockLayout layout, long mostInts) {
        return words == null && length + layout.ints() <= mostInts;
    }

    /** Adds a weight. Each starts at the same place in a cache line. */
    public synchronized Place reserve(BlockLayout layout) {
        Place place = new Place(this, (int) length, layout);
        length += (layout.ints() + BlockLayout.LINE_INTS - 1) / BlockLayout.LINE_INTS * BlockLayout.LINE_INTS;
        return place;
    }

    synchronized int[] words() {
        if (words == null) {
            words = new int[Math.toIntExact(length)];
        }
        return words;
    }
}
