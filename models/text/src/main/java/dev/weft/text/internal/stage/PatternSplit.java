package dev.weft.text.internal.stage;

import dev.weft.pattern.CodePointSet;
import dev.weft.pattern.TextPattern;

/** Cuts at delimiters, which are the matches of a pattern or, if that is inverted, what lies between them. */
public record PatternSplit(TextPattern pattern, Delimiters delimiters, boolean inverted) implements PreTokenizer {
    /** What becomes of a delimiter. */
    public enum Delimiters {
        REMOVED,
        ISOLATED,
        MERGED_WITH_PREVIOUS,
        MERGED_WITH_NEXT,
        /** Isolated, but joined to the delimiters beside it. */
        CONTIGUOUS
    }

    /** Returns the split at each member of a set. */
    public static PatternSplit at(CodePointSet set, Delimiters delimiters) {
        return new PatternSplit(TextPattern.anyOf(set), delimiters, false);
    }

    @Override
    public WordSink into(WordSink words) {
        return (text, from, to) -> {
            Cutter cutter = new Cutter(text, from, words);
            pattern.findAll(text.codePoints(), from, to, cutter);
            cutter.finish(to);
        };
    }

    /** Sees a text as a series of spans, each a delimiter or not, and decides at each whether a word ends before it. */
    private final class Cutter implements TextPattern.Matches {
        private final AlignedText text;
        private final WordSink words;
        private int wordStart;
        private int position;
        private boolean afterDelimiter;

        Cutter(AlignedText text, int from, WordSink words) {
            this.text = text;
            this.words = words;
            this.wordStart = from;
            this.position = from;
        }

        @Override
        public void add(int start, int end) {
            if (start > position) {
                span(start, inverted);
            }
            span(end, !inverted);
        }

        void finish(int to) {
            if (to > position) {
                span(to, inverted);
            }
            endWord();
        }

        private void span(int end, boolean isDelimiter) {
            boolean joins = switch (delimiters) {
                case REMOVED, ISOLATED -> false;
                case MERGED_WITH_PREVIOUS -> isDelimiter && !afterDelimiter;
                case MERGED_WITH_NEXT -> afterDelimiter && !isDelimiter;
                case CONTIGUOUS -> isDelimiter == afterDelimiter;
            };
            if (!joins) {
                endWord();
            }
            if (isDelimiter && delimiters == Delimiters.REMOVED) {
                wordStart = end;
            }
            position = end;
            afterDelimiter = isDelimiter;
        }

        private void endWord() {
            if (position > wordStart) {
                words.add(text, wordStart, position);
            }
            wordStart = position;
        }
    }
}
