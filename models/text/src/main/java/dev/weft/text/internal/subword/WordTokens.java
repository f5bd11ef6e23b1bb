package dev.weft.text.internal.subword;

import java.util.Arrays;
import java.util.BitSet;

/** The tokens of one word, each with the range of the word's code points that it covers. */
public final class WordTokens {
    private static final int FIELDS = 3;

    private int[] fields = new int[2 * FIELDS];
    private int size;

    static WordTokens single(int id, int length) {
        WordTokens tokens = new WordTokens();
        tokens.add(id, 0, length);
        return tokens;
    }

    void add(int id, int start, int end) {
        if (size * FIELDS == fields.length) {
            fields = Arrays.copyOf(fields, fields.length * 2);
        }
        fields[size * FIELDS] = id;
        fields[size * FIELDS + 1] = start;
        fields[size * FIELDS + 2] = end;
        size++;
    }

    /** Returns the number of tokens. */
    public int size() {
        return size;
    }

    /** Returns a token's id. */
    public int id(int index) {
        return fields[index * FIELDS];
    }

    /** Returns a token's first code point, counted from the start of the word. */
    public int start(int index) {
        return fields[index * FIELDS + 1];
    }

    /** Returns the end of a token's code points, counted from the start of the word. */
    public int end(int index) {
        return fields[index * FIELDS + 2];
    }

    /** Returns whether any of the tokens has one of these ids. */
    public boolean hasAny(BitSet ids) {
        for (int i = 0; i < size; i++) {
            if (ids.get(id(i))) {
                return true;
            }
        }
        return false;
    }
}
