package dev.weft.text.internal.subword;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** SentencePiece's algorithm: of all ways to spell a word, the one whose scores have the highest sum. */
public final class Unigram implements SubwordModel {
    private static final double UNKNOWN_PENALTY = 10;

    private final SubwordVocabulary vocabulary;
    private final double[] scores;
    private final int unknown;
    private final double unknownScore;
    private final int @Nullable [] byteTokens;

    /** Creates the model. With {@code byteFallback}, unknown text becomes tokens such as {@code <0xF0>}. */
    public Unigram(SubwordVocabulary vocabulary, double[] scores, int unknown, boolean byteFallback) {
        this.vocabulary = vocabulary;
        this.scores = scores;
        this.unknown = unknown;
        this.byteTokens = byteFallback ? vocabulary.byteTokens() : null;
        double lowest = Double.POSITIVE_INFINITY;
        for (double score : scores) {
            lowest = score < lowest ? score : lowest;
        }
        this.unknownScore = lowest - UNKNOWN_PENALTY;
    }

    @Override
    public SubwordVocabulary vocabulary() {
        return vocabulary;
    }

    @Override
    public WordTokens tokenize(int[] word, BitSet banned) {
        Lattice lattice = new Lattice(word.length);
        for (int start = 0; start < word.length; start++) {
            offerTokensFrom(start, word, banned, lattice);
        }
        int[] ends = lattice.bestPath();
        WordTokens tokens = new WordTokens();
        for (int start = 0, end; start < word.length; start = end) {
            end = ends[start];
            if (lattice.ids[end] != unknown) {
                tokens.add(lattice.ids[end], start, end);
                continue;
            }
            while (end < word.length && lattice.ids[ends[end]] == unknown) {
                end = ends[end];
            }
            addUnknown(word, start, end, banned, tokens);
        }
        return tokens;
    }

    private void offerTokensFrom(int start, int[] word, BitSet banned, Lattice lattice) {
        int limit = Math.min(word.length, start + vocabulary.longestFrom(word[start]));
        boolean characterIsKnown = false;
        long hash = vocabulary.emptyHash();
        for (int end = start + 1; end <= limit; end++) {
            hash = SubwordVocabulary.extend(hash, word[end - 1]);
            int id = vocabulary.find(hash, word, start, end);
            if (id != SubwordVocabulary.NONE && !banned.get(id)) {
                lattice.offer(start, end, id, scores[id]);
                characterIsKnown |= end == start + 1;
            }
        }
        if (!characterIsKnown) {
            lattice.offer(start, start + 1, unknown, unknownScore);
        }
    }

    private void addUnknown(int[] word, int start, int end, BitSet banned, WordTokens tokens) {
        int spelled = vocabulary.find(word, start, end);
        if (spelled != SubwordVocabulary.NONE && !banned.get(spelled)) {
            tokens.add(spelled, start, end);
            return;
        }
        int[] bytes = byteTokens == null ? null : ByteTokens.spell(word, start, end, byteTokens);
        for (int id : bytes == null ? new int[] {SubwordModel.required(unknown)} : bytes) {
            tokens.add(id, start, end);
        }
    }

    /** For each position in a word, the last token of the best way to get there. */
    private static final class Lattice {
        final int[] ids;
        private final int[] lengths;
        private final double[] totals;

        Lattice(int length) {
            ids = new int[length + 1];
            lengths = new int[length + 1];
            totals = new double[length + 1];
        }

        void offer(int start, int end, int id, double score) {
            double total = score + totals[start];
            if (lengths[end] == 0 || total > totals[end]) {
                totals[end] = total;
                lengths[end] = end - start;
                ids[end] = id;
            }
        }

        /** Returns, at the start of each token on the best way, its end. */
        int[] bestPath() {
            int[] ends = new int[ids.length];
            for (int end = ids.length - 1; end > 0; end -= lengths[end]) {
                ends[end - lengths[end]] = end;
            }
            return ends;
        }
    }
}
