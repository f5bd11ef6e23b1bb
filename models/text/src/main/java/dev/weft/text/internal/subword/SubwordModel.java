package dev.weft.text.internal.subword;

import dev.weft.error.InvalidInputException;
import java.util.BitSet;

/** The stage that cuts a word into tokens. */
public interface SubwordModel {
    /** Returns the tokens that this model knows. */
    SubwordVocabulary vocabulary();

    /**
     * Returns the tokens of a word that is not empty.
     *
     * @param banned tokens that the word's text must not become, although the vocabulary has them
     */
    WordTokens tokenize(int[] word, BitSet banned);

    /** Returns the id of the token for unknown text, which a file may lack as long as no text needs it. */
    static int required(int unknown) {
        if (unknown == SubwordVocabulary.NONE) {
            throw new InvalidInputException(
                    "the text has a character that the vocabulary lacks, and the tokenizer has no token for unknown text");
        }
        return unknown;
    }
}
