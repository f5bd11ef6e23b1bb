package dev.weft.text.internal.tokenizer;

import dev.weft.pattern.CodePointSet;
import dev.weft.text.internal.stage.AlignedText;
import dev.weft.text.internal.subword.SubwordVocabulary;
import dev.weft.text.internal.unicode.UnicodeTables;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Divides a text at added tokens, taking the longest of those that start first. */
final class AddedTokenFinder {
    private static final CodePointSet WORD = UnicodeTables.set("word");

    /** Receives the parts of a text in order. None is empty. */
    interface DividedParts {
        /** Takes a range that is an added token, or whose id is {@link SubwordVocabulary#NONE} because it lies between them. */
        void add(int id, int from, int to);
    }

    private static final class TrieNode {
        final Map<Integer, TrieNode> children = new HashMap<>(2);

        @Nullable
        AddedToken token;

        int id;
        int length;
    }

    private final TrieNode root = new TrieNode();
    private final BitSet initials = new BitSet();

    void add(String spelling, int id, AddedToken token) {
        if (spelling.isEmpty()) {
            return;
        }
        TrieNode node = root;
        int length = 0;
        for (int at = 0; at < spelling.length(); at = spelling.offsetByCodePoints(at, 1), length++) {
            node = node.children.computeIfAbsent(spelling.codePointAt(at), next -> new TrieNode());
        }
        node.token = token;
        node.id = id;
        node.length = length;
        initials.set(spelling.codePointAt(0));
    }

    /** Divides a text. No special or banned token is found where it would cover one of the {@code plain} indices. */
    void divide(AlignedText text, BitSet plain, BitSet banned, DividedParts parts) {
        int done = 0;
        for (int at = 0; at < text.length(); ) {
            TrieNode match = initials.get(text.at(at)) ? longestAt(text, at) : root;
            AddedToken token = match.token;
            int start = at;
            at += Math.max(1, match.length);
            if (token == null || at <= done || !counts(token, banned.get(match.id), text, start, at, plain)) {
                continue;
            }
            int end = at;
            while (token.takesSpaceBefore() && start > done && UnicodeTables.SPACE.contains(text.at(start - 1))) {
                start--;
            }
            while (token.takesSpaceAfter() && end < text.length() && UnicodeTables.SPACE.contains(text.at(end))) {
                end++;
            }
            if (done < start) {
                parts.add(SubwordVocabulary.NONE, done, start);
            }
            parts.add(match.id, start, end);
            done = end;
        }
        if (done < text.length()) {
            parts.add(SubwordVocabulary.NONE, done, text.length());
        }
    }

    private TrieNode longestAt(AlignedText text, int start) {
        TrieNode longest = root;
        TrieNode node = root;
        for (int at = start; at < text.length() && node != null; at++) {
            node = node.children.get(text.at(at));
            longest = node != null && node.token != null ? node : longest;
        }
        return longest;
    }

    private static boolean counts(
            AddedToken token, boolean banned, AlignedText text, int start, int end, BitSet plain) {
        if (token.special() || banned) {
            // A normaliser may have put a space before the token, and that can come from the text beside it.
            int first = token.normalised() && end - start > 1 && isSpace(text.at(start)) ? start + 1 : start;
            if (touches(text, first, end, plain)) {
                return false;
            }
        }
        return !token.wholeWord()
                || !((start > 0 && WORD.contains(text.at(start - 1)))
                        || (end < text.length() && WORD.contains(text.at(end))));
    }

    private static boolean isSpace(int codePoint) {
        return codePoint == ' ' || codePoint == '▁';
    }

    /** Returns whether any code point of a range comes from one of these indices of the string. */
    static boolean touches(AlignedText text, int from, int to, BitSet indices) {
        for (int at = from; at < to; at++) {
            if (indices.get(text.start(at))) {
                return true;
            }
        }
        return false;
    }
}
