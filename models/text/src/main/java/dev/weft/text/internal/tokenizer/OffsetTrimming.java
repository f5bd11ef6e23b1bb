package dev.weft.text.internal.tokenizer;

import dev.weft.text.internal.stage.ByteAlphabet;
import dev.weft.text.internal.tokenizer.TokenRun.TokenField;
import dev.weft.text.internal.unicode.UnicodeTables;

/** Whether the range of a token leaves out the spaces at its ends, as byte-level tokenizers may ask. */
enum OffsetTrimming {
    NONE,
    ALL,
    /** The single space before the first token is taken to be one that the tokenizer added. */
    ALL_BUT_ADDED_SPACE;

    static OffsetTrimming of(boolean trims, boolean addsSpace) {
        return !trims ? NONE : addsSpace ? ALL_BUT_ADDED_SPACE : ALL;
    }

    /** Trims the range of the latest token, which the tokenizer saw as {@code token}. */
    void trimLast(TokenRun tokens, String token, String text) {
        int index = tokens.size() - 1;
        int start = tokens.get(index, TokenField.START);
        int end = tokens.get(index, TokenField.END);
        int leading = 0;
        while (leading < token.length() && isSpace(token.charAt(leading))) {
            leading++;
        }
        if (this == ALL_BUT_ADDED_SPACE && leading == 1 && (index == 0 || start == 0)) {
            leading = 0;
        }
        for (int i = 0; i < leading && start < end; i++) {
            start = text.offsetByCodePoints(start, 1);
        }
        int trailing = 0;
        while (trailing < token.length() && isSpace(token.charAt(token.length() - 1 - trailing))) {
            trailing++;
        }
        for (int i = end < trailing ? trailing : 0; i < trailing && start < end; i++) {
            end = text.offsetByCodePoints(end, -1);
        }
        tokens.setRange(index, start, end);
    }

    private static boolean isSpace(char character) {
        return character == ByteAlphabet.SPACE || UnicodeTables.SPACE.contains(character);
    }
}
