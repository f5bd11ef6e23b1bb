package dev.weft.langchain4j;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.TokenCountEstimator;
import dev.weft.error.InvalidInputException;
import dev.weft.text.Tokenizer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Counts tokens with a model's own tokenizer, without the special ones that the model puts around a text. */
public final class WeftTokenCountEstimator implements TokenCountEstimator {
    private final Tokenizer tokenizer;

    /** Counts with this tokenizer. */
    public WeftTokenCountEstimator(Tokenizer tokenizer) {
        this.tokenizer = tokenizer.withoutTemplate();
    }

    @Override
    public int estimateTokenCountInText(String text) {
        return tokenizer.encode(text).size();
    }

    @Override
    public int estimateTokenCountInMessage(ChatMessage message) {
        return texts(message).mapToInt(this::estimateTokenCountInText).sum();
    }

    @Override
    public int estimateTokenCountInMessages(Iterable<ChatMessage> messages) {
        return StreamSupport.stream(messages.spliterator(), false)
                .mapToInt(this::estimateTokenCountInMessage)
                .sum();
    }

    private static Stream<String> texts(ChatMessage message) {
        if (message instanceof SystemMessage system) {
            return Stream.of(system.text());
        }
        if (message instanceof UserMessage user) {
            return user.contents().stream()
                    .flatMap(content -> content instanceof TextContent text ? Stream.of(text.text()) : Stream.empty());
        }
        if (message instanceof AiMessage answer) {
            return Stream.concat(
                    Stream.ofNullable(answer.text()),
                    answer.toolExecutionRequests().stream()
                            .flatMap(call -> Stream.concat(
                                    Stream.ofNullable(call.name()), Stream.ofNullable(call.arguments()))));
        }
        if (message instanceof ToolExecutionResultMessage result) {
            return Stream.of(result.text());
        }
        throw new InvalidInputException("a message of the type " + message.type() + " has no text to count");
    }
}
