package dev.weft.text.internal.tokenizer;

import java.util.Arrays;
import java.util.Objects;

/** Tokens in order, each with its place in the text that it came from. */
public final class TokenRun {
    /** The word and the sequence of a token that comes from no text. */
    public static final int NO_SOURCE = -1;

    /** What is kept for each token. */
    public enum TokenField {
        ID,
        TYPE,
        START,
        END,
        WORD,
        SEQUENCE
    }

    private static final int WIDTH = TokenField.values().length;

    private int[] fields;
    private int size;

    TokenRun(int capacity) {
        fields = new int[Math.max(1, capacity) * WIDTH];
    }

    /** Returns the number of tokens. */
    public int size() {
        return size;
    }

    /** Returns a field of one token. */
    public int get(int index, TokenField field) {
        return fields[Objects.checkIndex(index, size) * WIDTH + field.ordinal()];
    }

    /** Returns a field of every token. */
    public int[] all(TokenField field) {
        int[] values = new int[size];
        for (int i = 0; i < size; i++) {
            values[i] = fields[i * WIDTH + field.ordinal()];
        }
        return values;
    }

    /** Returns a range of the tokens. */
    public TokenRun slice(int from, int to) {
        if (to - from == size) {
            return this;
        }
        TokenRun slice = new TokenRun(to - from);
        System.arraycopy(fields, from * WIDTH, slice.fields, 0, (to - from) * WIDTH);
        slice.size = to - from;
        return slice;
    }

    void add(int id, int type, int start, int end, int word, int sequence) {
        int at = size++ * WIDTH;
        if (at == fields.length) {
            fields = Arrays.copyOf(fields, Math.multiplyExact(size + size / 2, WIDTH));
        }
        fields[at] = id;
        fields[at + 1] = type;
        fields[at + 2] = start;
        fields[at + 3] = end;
        fields[at + 4] = word;
        fields[at + 5] = sequence;
    }

    void setRange(int index, int start, int end) {
        fields[index * WIDTH + TokenField.START.ordinal()] = start;
        fields[index * WIDTH + TokenField.END.ordinal()] = end;
    }
}
