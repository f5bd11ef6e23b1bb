package dev.weft.text.internal.encoder;

/** One text, or one pair, as a network takes it. The types tell the second text of a pair from the first. */
public record TokenIds(int[] ids, int[] types) {
    public int size() {
        return ids.length;
    }
}
