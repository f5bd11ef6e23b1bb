package dev.weft.text;

import dev.weft.error.BadRequestException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * An exchange of turns with a language model. It keeps its cache between turns, so the model reads only what is new.
 * Turns that several threads send are answered one after another.
 *
 * <p>A turn that throws leaves the conversation as it was. One that is cancelled or cut short is kept as far as it got.
 */
public final class Conversation implements AutoCloseable {
    private final TextWriter writer;
    private final TokenSequence sequence;
    private volatile List<ChatTurn> turns;

    Conversation(TextWriter writer, TokenSequence sequence, List<ChatTurn> turns) {
        this.writer = writer;
        this.sequence = sequence;
        this.turns = List.copyOf(turns);
    }

    /** Says something as the user, and returns the model's answer. */
    public Completion send(String message) {
        return send(message, GenerationOptions.defaults());
    }

    /** Says something as the user, and returns the model's answer. */
    public Completion send(String message, GenerationOptions options) {
        return send(message, options, piece -> {});
    }

    /** Says something as the user, and streams the model's answer. */
    public Completion send(String message, Consumer<String> listener) {
        return send(message, GenerationOptions.defaults(), listener);
    }

    /**
     * Says something as the user, and hands each piece of the answer to a listener on this thread, in whole characters.
     * A control token that the message spells stays text.
     *
     * @throws BadRequestException if the conversation leaves no room in the context, or the model's template refuses it
     */
    public Completion send(String message, GenerationOptions options, Consumer<String> listener) {
        return add(ChatTurn.user(message), options, listener);
    }

    /** Returns all that has been said, from which {@link LanguageModel#chat(List)} can go on later. */
    public List<ChatTurn> turns() {
        return turns;
    }

    /** Frees the cache. On the CPU this is optional, as the garbage collector does the same. */
    @Override
    public synchronized void close() {
        sequence.close();
    }

    synchronized Completion add(ChatTurn turn, GenerationOptions options, Consumer<String> listener) {
        List<ChatTurn> longer = new ArrayList<>(turns);
        longer.add(turn);
        Completion answer = writer.answer(sequence, longer, options, listener);
        longer.add(ChatTurn.assistant(answer.text()));
        turns = List.copyOf(longer);
        return answer;
    }
}
