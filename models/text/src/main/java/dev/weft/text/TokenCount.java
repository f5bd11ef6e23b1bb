package dev.weft.text;

import java.util.List;

/**
 * How much of a text, or of a pair of texts, a model has read.
 *
 * @param used the tokens that it read, with the prompt's and the special ones
 * @param dropped the tokens that were cut off because they exceed the model's length
 */
public record TokenCount(int used, int dropped) {
    static TokenCount of(Encoding encoding) {
        return new TokenCount(encoding.size(), encoding.droppedTokens());
    }

    /** Returns the sum of the counts of several texts. */
    public static TokenCount total(List<TokenCount> counts) {
        return new TokenCount(
                counts.stream().mapToInt(TokenCount::used).sum(),
                counts.stream().mapToInt(TokenCount::dropped).sum());
    }

    /** Tells whether the model saw only a part of the text. */
    public boolean truncated() {
        return dropped > 0;
    }
}
