package dev.weft.text.internal.subword;

import dev.weft.text.internal.unicode.Utf8Bytes;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Byte-pair encoding: start with a token for each character, and merge neighbours in the order of the rules. */
public final class BytePairs implements SubwordModel {
    /**
     * How a word is spelled before any merge.
     *
     * @param unknown the token for a character that the vocabulary lacks; without one, the character is dropped
     * @param fuseUnknown whether a run of such characters is one token
     * @param byteFallback whether such a character becomes tokens such as {@code <0xF0>}
     * @param continuation what precedes each character but the first
     * @param suffix what follows the last character
     * @param wholeWords whether a word that is a token stays one, whatever the merges would give
     */
    public record Spelling(
            int unknown,
            boolean fuseUnknown,
            boolean byteFallback,
            String continuation,
            String suffix,
            boolean wholeWords) {
        /** Returns the spelling for a vocabulary that has every byte as a character. */
        public static Spelling ofBytes(boolean wholeWords) {
            return new Spelling(SubwordVocabulary.NONE, false, false, "", "", wholeWords);
        }
    }

    private final SubwordVocabulary vocabulary;
    private final MergeRules rules;
    private final Spelling spelling;
    private final int @Nullable [] byteTokens;

    /** Creates the model. */
    public BytePairs(SubwordVocabulary vocabulary, MergeRules rules, Spelling spelling) {
        this.vocabulary = vocabulary;
        this.rules = rules;
        this.spelling = spelling;
        this.byteTokens = spelling.byteFallback ? vocabulary.byteTokens() : null;
    }

    @Override
    public SubwordVocabulary vocabulary() {
        return vocabulary;
    }

    @Override
    public WordTokens tokenize(int[] word, BitSet banned) {
        int whole = spelling.wholeWords ? vocabulary.find(word, 0, word.length) : SubwordVocabulary.NONE;
        if (whole != SubwordVocabulary.NONE && !banned.get(whole)) {
            return WordTokens.single(whole, word.length);
        }
        MergingWord merging = new MergingWord(rules, banned, word.length);
        int unknownBytes = 0;
        for (int at = 0; at < word.length; at++) {
            int[] letter = letter(word, at);
            int id = vocabulary.find(letter, 0, letter.length);
            int[] bytes = id != SubwordVocabulary.NONE || byteTokens == null
                    ? null
                    : ByteTokens.spell(letter, 0, letter.length, byteTokens);
            if (bytes != null) {
                Arrays.stream(bytes).forEach(byteToken -> merging.add(byteToken, 1));
                continue;
            }
            if (unknownBytes > 0 && (id != SubwordVocabulary.NONE || !spelling.fuseUnknown)) {
                merging.add(spelling.unknown, unknownBytes);
                unknownBytes = 0;
            }
            if (id != SubwordVocabulary.NONE) {
                merging.add(id, Utf8Bytes.length(word[at]));
            } else if (spelling.unknown != SubwordVocabulary.NONE) {
                unknownBytes += Utf8Bytes.length(word[at]);
            }
        }
        if (unknownBytes > 0) {
            merging.add(spelling.unknown, unknownBytes);
        }
        return merging.merge(word);
    }

    /** Returns a character with the marks of its place in the word. */
    private int[] letter(int[] word, int at) {
        String before = at > 0 ? spelling.continuation : "";
        String after = at == word.length - 1 ? spelling.suffix : "";
        return before.isEmpty() && after.isEmpty()
                ? new int[] {word[at]}
                : (before + Character.toString(word[at]) + after).codePoints().toArray();
    }
}
