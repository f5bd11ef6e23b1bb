package dev.weft.text.internal.subword;

import java.util.BitSet;

/** Each word is a token, or unknown. */
public record WordLevel(SubwordVocabulary vocabulary, int unknown) implements SubwordModel {
    @Override
    public WordTokens tokenize(int[] word, BitSet banned) {
        int id = vocabulary.find(word, 0, word.length);
        return WordTokens.single(
                id == SubwordVocabulary.NONE || banned.get(id) ? SubwordModel.required(unknown) : id, word.length);
    }
}
