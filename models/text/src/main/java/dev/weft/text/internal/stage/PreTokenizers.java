package dev.weft.text.internal.stage;

import dev.weft.pattern.CodePointSet;
import dev.weft.pattern.TextPattern;
import dev.weft.text.internal.unicode.TextDialect;
import dev.weft.text.internal.unicode.UnicodeTables;

/** The pre-tokenizers that have a name in tokenizer files. */
public final class PreTokenizers {
    /** How GPT-2 finds words. */
    public static final String GPT2_WORDS =
            "'s|'t|'re|'ve|'m|'ll|'d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+";

    /** Which parts of a text get a leading space, if they have none. Added tokens divide a text into parts. */
    public enum LeadingSpace {
        ALWAYS,
        FIRST,
        NEVER
    }

    private PreTokenizers() {}

    /** Returns the pre-tokenizer that drops white space and isolates punctuation. */
    public static PreTokenizer bert() {
        return atSpaces().then(punctuation(PatternSplit.Delimiters.ISOLATED));
    }

    /** Returns the pre-tokenizer that drops white space. */
    public static PreTokenizer atSpaces() {
        return PatternSplit.at(UnicodeTables.SPACE, PatternSplit.Delimiters.REMOVED);
    }

    /** Returns the pre-tokenizer that drops white space, and parts runs of word characters from runs of others. */
    public static PreTokenizer wordsAndSymbols() {
        return atSpaces().then(PatternSplit.at(UnicodeTables.set("word"), PatternSplit.Delimiters.CONTIGUOUS));
    }

    /** Returns the pre-tokenizer that cuts at punctuation. */
    public static PreTokenizer punctuation(PatternSplit.Delimiters delimiters) {
        return PatternSplit.at(UnicodeTables.set("punctuation"), delimiters);
    }

    /** Returns the pre-tokenizer that isolates each digit, or each run of them. */
    public static PreTokenizer digits(boolean individually) {
        return PatternSplit.at(
                UnicodeTables.set("numeric"),
                individually ? PatternSplit.Delimiters.ISOLATED : PatternSplit.Delimiters.CONTIGUOUS);
    }

    /** Returns the pre-tokenizer that isolates each match of a regular expression. */
    public static PreTokenizer isolating(String regex) {
        return new PatternSplit(
                TextPattern.regex(regex, TextDialect.ONIGURUMA), PatternSplit.Delimiters.ISOLATED, false);
    }

    /** Returns the pre-tokenizer whose words have a given number of characters, except the last. */
    public static PreTokenizer fixedLength(int length) {
        return words -> (text, from, to) -> {
            for (int start = from, end; start < to; start = end) {
                end = start + Math.min(length, to - start);
                words.add(text, start, end);
            }
        };
    }

    /** Returns the pre-tokenizer that spells words in the {@link ByteAlphabet}, having found them as GPT-2 does or not. */
    public static PreTokenizer byteLevel(boolean leadingSpace, boolean findWords) {
        PreTokenizer spaced = leadingSpace ? markingSpaces(' ', LeadingSpace.ALWAYS) : PreTokenizer.NONE;
        return (findWords ? spaced.then(isolating(GPT2_WORDS)) : spaced).then(words -> {
            AlignedText spelled = new AlignedText(0);
            return (text, from, to) -> {
                spelled.clear();
                ByteAlphabet.spell(text, from, to, spelled);
                words.add(spelled, 0, spelled.length());
            };
        });
    }

    /** Returns SentencePiece's pre-tokenizer, which shows spaces as a mark, and may start a word at each. */
    public static PreTokenizer metaspace(int mark, LeadingSpace leading, boolean split) {
        PreTokenizer marked = markingSpaces(mark, leading);
        return split
                ? marked.then(PatternSplit.at(CodePointSet.of(mark), PatternSplit.Delimiters.MERGED_WITH_NEXT))
                : marked;
    }

    private static PreTokenizer markingSpaces(int mark, LeadingSpace leading) {
        return words -> {
            AlignedText marked = new AlignedText(0);
            return (text, from, to) -> {
                marked.clear();
                boolean wanted =
                        leading == LeadingSpace.ALWAYS || (leading == LeadingSpace.FIRST && text.start(from) == 0);
                if (wanted && text.at(from) != ' ' && text.at(from) != mark) {
                    marked.append(mark, text.origin(from));
                }
                for (int i = from; i < to; i++) {
                    marked.append(text.at(i) == ' ' ? mark : text.at(i), text.origin(i));
                }
                words.add(marked, 0, marked.length());
            };
        };
    }
}
