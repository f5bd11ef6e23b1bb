package dev.weft.samples.embed;

import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** BERT's rules for cleaning text and cutting it into words, as Hugging Face's {@code tokenizers} applies them. */
record BertText(boolean dropControls, boolean splitIdeographs, boolean stripAccents, boolean lowercase) {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Co}\\x{FFFD}&&[^\\t\\n\\r]]");
    private static final Pattern ACCENT = Pattern.compile("\\p{Mn}");
    private static final Pattern IDEOGRAPH =
            Pattern.compile("[\\x{3400}-\\x{4DBF}\\x{4E00}-\\x{9FFF}\\x{F900}-\\x{FAFF}"
                    + "\\x{20000}-\\x{2A6DF}\\x{2A700}-\\x{2B81F}\\x{2B920}-\\x{2CEAF}\\x{2F800}-\\x{2FA1F}]");

    /** A punctuation mark alone (ASCII symbols such as $ count as one), or a run of anything else but spaces. */
    private static final Pattern WORD = Pattern.compile("[\\p{P}\\p{Punct}]|[^\\p{P}\\p{Punct}\\p{IsWhite_Space}]+");

    String normalize(String text) {
        String result = dropControls ? CONTROL.matcher(text).replaceAll("") : text;
        if (splitIdeographs) {
            result = IDEOGRAPH.matcher(result).replaceAll(" $0 ");
        }
        if (stripAccents) {
            result = ACCENT.matcher(Normalizer.normalize(result, Normalizer.Form.NFD))
                    .replaceAll("");
        }
        return lowercase ? lowercaseEachLetter(result) : result;
    }

    static List<String> words(String normalized) {
        return WORD.matcher(normalized).results().map(MatchResult::group).toList();
    }

    /** {@link String#toLowerCase} would give a word's last sigma its final form, which BERT's tokenizer does not. */
    private static String lowercaseEachLetter(String text) {
        StringBuilder result = new StringBuilder(text.length());
        text.codePoints()
                .forEach(letter -> result.append(Character.toString(letter).toLowerCase(Locale.ROOT)));
        return result.toString();
    }
}
