package dev.weft.text.internal.tokenizer;

/** How published tokenizers find words, for the files that name a pattern without holding it. */
final class WordPatterns {
    private static final String CONTRACTION = "(?i:'s|'t|'re|'ve|'m|'ll|'d)";
    private static final String WORD_START = "[^\\r\\n\\p{L}\\p{N}]?";
    private static final String UPPER = "[\\p{Lu}\\p{Lt}\\p{Lm}\\p{Lo}\\p{M}]";
    private static final String LOWER = "[\\p{Ll}\\p{Lm}\\p{Lo}\\p{M}]";
    private static final String SYMBOLS = "| ?[^\\s\\p{L}\\p{N}]+";
    private static final String SPACES = "|\\s*[\\r\\n]+|\\s+(?!\\S)|\\s+";

    static final String LLAMA3 =
            CONTRACTION + "|" + WORD_START + "\\p{L}+|\\p{N}{1,3}" + SYMBOLS + "[\\r\\n]*" + SPACES;
    static final String QWEN2 = CONTRACTION + "|" + WORD_START + "\\p{L}+|\\p{N}" + SYMBOLS + "[\\r\\n]*" + SPACES;
    static final String TEKKEN = casedWords("") + "|\\p{N}" + SYMBOLS + "[\\r\\n/]*" + SPACES;
    static final String GPT4O = casedWords(CONTRACTION + "?") + "|\\p{N}{1,3}" + SYMBOLS + "[\\r\\n/]*" + SPACES;

    private WordPatterns() {}

    private static String casedWords(String ending) {
        return WORD_START + UPPER + "*" + LOWER + "+" + ending + "|" + WORD_START + UPPER + "+" + LOWER + "*" + ending;
    }
}
