package dev.weft.text;

import dev.weft.text.internal.tokenizer.TokenRun;
import dev.weft.text.internal.tokenizer.TokenRun.TokenField;
import dev.weft.text.internal.tokenizer.TokenTable;
import java.util.stream.IntStream;

/**
 * The tokens of one text or of a pair, and where each came from. It is immutable.
 *
 * <p>Offsets are indices of the Java string, so {@code text.substring(start(i), end(i))} is a token's source. Python
 * counts code points, which gives the same numbers up to the first character beyond U+FFFF, such as an emoji. After it,
 * Python's number is {@code text.codePointCount(0, offset)}.
 */
public final class Encoding {
    private final TokenRun tokens;
    private final TokenTable table;
    private final int droppedTokens;

    Encoding(TokenRun tokens, TokenTable table, int droppedTokens) {
        this.tokens = tokens;
        this.table = table;
        this.droppedTokens = droppedTokens;
    }

    /** Returns the number of tokens. */
    public int size() {
        return tokens.size();
    }

    /** Returns the ids of the tokens, in a new array. */
    public int[] ids() {
        return tokens.all(TokenField.ID);
    }

    /** Returns the ids that tell a model which text of a pair each token belongs to, in a new array. */
    public int[] typeIds() {
        return tokens.all(TokenField.TYPE);
    }

    /** Returns the id of a token. */
    public int id(int index) {
        return tokens.get(index, TokenField.ID);
    }

    /** Returns a token as the vocabulary writes it, such as {@code ##ing}. */
    public String token(int index) {
        return table.token(id(index));
    }

    /** Returns where a token starts in its text, or 0 for a token of the template. */
    public int start(int index) {
        return tokens.get(index, TokenField.START);
    }

    /** Returns where a token ends in its text, or 0 for a token of the template. Tokens of one character share its range. */
    public int end(int index) {
        return tokens.get(index, TokenField.END);
    }

    /** Returns the number of a token's word within its text, or -1 for a token of the template. */
    public int word(int index) {
        return tokens.get(index, TokenField.WORD);
    }

    /** Returns 0 for a token of the first text, 1 for one of the second, and -1 for a token of the template. */
    public int sequence(int index) {
        return tokens.get(index, TokenField.SEQUENCE);
    }

    /** Returns whether tokens were dropped to keep within a length. */
    public boolean truncated() {
        return droppedTokens > 0;
    }

    /** Returns how many tokens were dropped to keep within a length. */
    public int droppedTokens() {
        return droppedTokens;
    }

    /** Returns the tokens as a list. */
    @Override
    public String toString() {
        return IntStream.range(0, size()).mapToObj(this::token).toList().toString();
    }
}
