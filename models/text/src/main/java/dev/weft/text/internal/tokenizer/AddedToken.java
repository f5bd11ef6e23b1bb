package dev.weft.text.internal.tokenizer;

import dev.weft.text.internal.folder.Config;

/**
 * A token that is found in the text as a whole, before the text is cut into words.
 *
 * @param special whether it controls the model, as {@code [SEP]} does, rather than standing for text
 * @param normalised whether it is looked for after normalisation
 * @param wholeWord whether it counts only where no word character touches it
 * @param takesSpaceBefore whether it swallows the white space before it
 * @param takesSpaceAfter whether it swallows the white space after it
 */
record AddedToken(
        String content,
        boolean special,
        boolean normalised,
        boolean wholeWord,
        boolean takesSpaceBefore,
        boolean takesSpaceAfter) {
    /** Returns a token that is matched just as it is written. */
    static AddedToken exact(String content, boolean special) {
        return new AddedToken(content, special, false, false, false, false);
    }

    /** Reads a token, which a file may give as a string or with its options. */
    static AddedToken read(Config token, boolean specialByDefault) {
        if (token.isString()) {
            return exact(token.asString(), specialByDefault);
        }
        boolean special = token.get("special").asBoolean(specialByDefault);
        return new AddedToken(
                token.get("content").asString(),
                special,
                token.get("normalized").asBoolean(!special),
                token.get("single_word").asBoolean(false),
                token.get("lstrip").asBoolean(false),
                token.get("rstrip").asBoolean(false));
    }

    AddedToken asSpecial() {
        return new AddedToken(content, true, normalised, wholeWord, takesSpaceBefore, takesSpaceAfter);
    }
}
