package dev.weft.text.internal.tokenizer;

import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * What a tokenizer's files say about its use.
 *
 * @param roles the tokens that have a name such as {@code bos}
 * @param maxLength the most tokens that the model takes
 * @param truncatesLeft whether a text that is too long loses its start, not its end
 * @param specialTokensAsText whether special tokens in a text are plain text unless the caller says so
 * @param chatTemplates the sources of chat templates by name
 */
public record TokenizerSettings(
        Map<String, String> roles,
        OptionalInt maxLength,
        boolean truncatesLeft,
        boolean specialTokensAsText,
        Map<String, String> chatTemplates) {
    /** The name of the template for an ordinary chat. */
    public static final String DEFAULT_TEMPLATE = "default";

    /** Returns the source of the template for an ordinary chat, if there is one. */
    public @Nullable String chatTemplate() {
        return chatTemplates.get(DEFAULT_TEMPLATE);
    }
}
