package dev.weft.text.internal.subword;

import dev.weft.error.InvalidInputException;
import java.util.Arrays;
import java.util.List;

/** Numbered strings, as code points in one array. A quarter of a million of them load without an object each. */
public final class TokenList {
    private static final int MAX_ID = 1 << 22;
    private static final int MAX_LENGTH = 1 << 12;

    private int[] codePoints = new int[1024];
    private int used;
    private int[] starts = new int[256];

    /** Zero for a number that has no string. */
    private int[] lengths = new int[256];

    private int size;

    /** Returns the strings, numbered from zero. */
    public static TokenList of(List<String> tokens) {
        TokenList list = new TokenList();
        tokens.forEach(list::add);
        return list;
    }

    /** Gives a string the next number. */
    public void add(String token) {
        add(token.toCharArray(), 0, token.length());
    }

    /** Gives some characters the next number. */
    public void add(char[] characters, int from, int to) {
        put(size, characters, from, to);
    }

    /** Gives some characters a number. */
    public void put(int id, char[] characters, int from, int to) {
        if (id < 0 || id >= MAX_ID || to - from > MAX_LENGTH) {
            throw new InvalidInputException("the vocabulary has a token of " + (to - from) + " characters with the id "
                    + id + "; ids must be from 0 to " + (MAX_ID - 1) + ", and tokens no longer than " + MAX_LENGTH);
        }
        if (id >= starts.length) {
            starts = Arrays.copyOf(starts, Math.max(id + 1, starts.length * 2));
            lengths = Arrays.copyOf(lengths, starts.length);
        }
        if (used + to - from > codePoints.length) {
            codePoints = Arrays.copyOf(codePoints, used * 2 + to - from);
        }
        starts[id] = used;
        for (int at = from; at < to; ) {
            int codePoint = Character.isHighSurrogate(characters[at])
                    ? Character.codePointAt(characters, at, to)
                    : characters[at];
            codePoints[used++] = codePoint;
            at += Character.charCount(codePoint);
        }
        lengths[id] = used - starts[id];
        size = Math.max(size, id + 1);
    }

    void clear() {
        used = 0;
        size = 0;
    }

    /** Gives back the room that was kept for growing. */
    void trim() {
        codePoints = Arrays.copyOf(codePoints, used);
        starts = Arrays.copyOf(starts, size);
        lengths = Arrays.copyOf(lengths, size);
    }

    /** Returns one more than the highest number. */
    public int size() {
        return size;
    }

    /** Returns a string, which is empty if no string has this number. */
    public String get(int id) {
        return new String(codePoints, starts[id], lengths[id]);
    }

    int[] codePoints() {
        return codePoints;
    }

    int start(int id) {
        return starts[id];
    }

    int length(int id) {
        return lengths[id];
    }
}
