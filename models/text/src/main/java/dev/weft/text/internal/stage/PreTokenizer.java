package dev.weft.text.internal.stage;

/** The stage that cuts a text into words, which no token crosses. */
@FunctionalInterface
public interface PreTokenizer {
    /** The pre-tokenizer for which the whole text is one word. */
    PreTokenizer NONE = words -> words;

    /** Receives words in order. */
    @FunctionalInterface
    interface WordSink {
        /** Takes a range that is not empty. The text may be reused once this returns. */
        void add(AlignedText text, int from, int to);
    }

    /** Returns a receiver, for one thread, that cuts what it is given and passes the pieces on. */
    WordSink into(WordSink words);

    /** Returns the pre-tokenizer that cuts each word of this one with another. */
    default PreTokenizer then(PreTokenizer next) {
        return words -> into(next.into(words));
    }
}
