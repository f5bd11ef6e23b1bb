package dev.weft.text.internal.subword;

import java.util.BitSet;

/** BERT's algorithm: take the longest token that fits, again and again. A word that cannot be finished is unknown. */
public final class WordPiece implements SubwordModel {
    private final SubwordVocabulary vocabulary;
    private final int unknown;
    private final int[] continuation;
    private final int maxWordLength;

    /** Creates the model whose tokens within a word start with {@code continuation}. Longer words are unknown. */
    public WordPiece(SubwordVocabulary vocabulary, int unknown, String continuation, int maxWordLength) {
        this.vocabulary = vocabulary;
        this.unknown = unknown;
        this.continuation = continuation.codePoints().toArray();
        this.maxWordLength = maxWordLength;
    }

    @Override
    public SubwordVocabulary vocabulary() {
        return vocabulary;
    }

    @Override
    public WordTokens tokenize(int[] word, BitSet banned) {
        WordTokens tokens = new WordTokens();
        for (int start = 0; start < word.length; start = tokens.end(tokens.size() - 1)) {
            if (word.length > maxWordLength || !addLongest(word, start, banned, tokens)) {
                return WordTokens.single(SubwordModel.required(unknown), word.length);
            }
        }
        return tokens;
    }

    private boolean addLongest(int[] word, int start, BitSet banned, WordTokens tokens) {
        int prefix = start == 0 ? 0 : continuation.length;
        int longest = vocabulary.longestFrom(prefix == 0 ? word[start] : continuation[0]) - prefix;
        for (int end = Math.min(word.length, start + longest); end > start; end--) {
            int id = vocabulary.find(continuation, 0, prefix, word, start, end);
            if (id != SubwordVocabulary.NONE && !banned.get(id)) {
                tokens.add(id, start, end);
                return true;
            }
        }
        return false;
    }
}
