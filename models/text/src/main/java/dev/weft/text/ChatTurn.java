package dev.weft.text;

import dev.weft.error.BadRequestException;
import java.util.Objects;

/**
 * One message of a conversation.
 *
 * @param role who speaks: {@code system}, {@code user}, {@code assistant}, or another word that the template knows
 * @param content what is said. It stays text, even where it spells a control token.
 */
public record ChatTurn(String role, String content) {
    /** Refuses a role that is not a word, since templates make control tokens of roles. */
    public ChatTurn {
        Objects.requireNonNull(content, "content");
        if (!role.matches("[\\w-]+")) {
            throw new BadRequestException("a role must be one word, such as user or assistant, not '" + role + "'");
        }
    }

    /** Returns instructions to the model. */
    public static ChatTurn system(String content) {
        return new ChatTurn("system", content);
    }

    /** Returns what the user says. */
    public static ChatTurn user(String content) {
        return new ChatTurn("user", content);
    }

    /** Returns what the model has said. */
    public static ChatTurn assistant(String content) {
        return new ChatTurn("assistant", content);
    }
}
