package dev.weft.langchain4j;

import dev.langchain4j.model.chat.Capability;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.listener.ChatModelListener;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.weft.text.GenerationOptions;
import dev.weft.text.LanguageModel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;

/**
 * A {@link LanguageModel} as LangChain4j's chat model. It is thread-safe.
 *
 * <pre>{@code
 * ChatModel model = WeftChatModel.load("HuggingFaceTB/SmolLM2-135M-Instruct");
 * }</pre>
 *
 * <p>An answer follows the request's JSON schema, so an AI service can return records. Tools and images are refused.
 */
public final class WeftChatModel implements ChatModel {
    private final LanguageModel model;
    private final GenerationOptions defaults;
    private final List<ChatModelListener> listeners;

    /** Wraps a model, which writes as its files recommend. */
    public WeftChatModel(LanguageModel model) {
        this(model, GenerationOptions.defaults());
    }

    /** Wraps a model, with the options that hold where a request gives none. */
    public WeftChatModel(LanguageModel model, GenerationOptions defaults, ChatModelListener... listeners) {
        this.model = Objects.requireNonNull(model);
        this.defaults = Objects.requireNonNull(defaults);
        this.listeners = List.of(listeners);
    }

    /** Loads a model for the CPU: a GGUF file, a folder, or a name in the local cache of the Hugging Face hub. */
    public static WeftChatModel load(String model) {
        try {
            return new WeftChatModel(LanguageModel.load(model));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the streaming form, which shares this model's weights and writes each answer on a new thread. */
    public WeftStreamingChatModel streaming() {
        return streaming(work -> new Thread(work, "weft-chat").start());
    }

    /** Returns the streaming form, which writes answers on an executor's threads. */
    public WeftStreamingChatModel streaming(Executor executor) {
        return new WeftStreamingChatModel(this, Objects.requireNonNull(executor));
    }

    @Override
    public ChatResponse doChat(ChatRequest request) {
        return exchange(request).answer(piece -> {});
    }

    @Override
    public Set<Capability> supportedCapabilities() {
        return Set.of(Capability.RESPONSE_FORMAT_JSON_SCHEMA);
    }

    @Override
    public List<ChatModelListener> listeners() {
        return listeners;
    }

    ChatExchange exchange(ChatRequest request) {
        return ChatExchange.of(model, defaults, request);
    }
}
