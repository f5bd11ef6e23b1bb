package dev.weft.langchain4j;

import dev.langchain4j.model.chat.Capability;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.listener.ChatModelListener;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatModelStreamingEvent;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.CompleteResponse;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.chat.response.StreamingHandle;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Flow;
import java.util.concurrent.SubmissionPublisher;

/**
 * The streaming form of a {@link WeftChatModel}, from {@link WeftChatModel#streaming()}. A call returns at once. The model
 * stops when its stream is cancelled, or when a handler throws, which then gets its own exception as the error.
 */
public final class WeftStreamingChatModel implements StreamingChatModel {
    private final WeftChatModel model;
    private final Executor executor;

    WeftStreamingChatModel(WeftChatModel model, Executor executor) {
        this.model = model;
        this.executor = executor;
    }

    @Override
    public void doChat(ChatRequest request, StreamingChatResponseHandler handler) {
        Cancellation handle = new Cancellation();
        ChatExchange exchange = model.exchange(request).cancelWhen(handle::isCancelled);
        executor.execute(() -> {
            try {
                PartialResponseContext context = new PartialResponseContext(handle);
                ChatResponse response = exchange.answer(piece -> {
                    if (!handle.isCancelled()) {
                        handler.onPartialResponse(new PartialResponse(piece), context);
                    }
                });
                if (!handle.isCancelled()) {
                    handler.onCompleteResponse(response);
                }
            } catch (RuntimeException | Error e) {
                handler.onError(e);
            }
        });
    }

    @Override
    public Flow.Publisher<ChatModelStreamingEvent> doChat(ChatRequest request) {
        return subscriber -> {
            // The writing thread delivers what is asked for, and waits when the subscriber falls far behind.
            SubmissionPublisher<ChatModelStreamingEvent> events =
                    new SubmissionPublisher<>(Runnable::run, Flow.defaultBufferSize());
            events.subscribe(subscriber);
            executor.execute(() -> publish(request, events));
        };
    }

    @Override
    public Set<Capability> supportedCapabilities() {
        return model.supportedCapabilities();
    }

    @Override
    public List<ChatModelListener> listeners() {
        return model.listeners();
    }

    private void publish(ChatRequest request, SubmissionPublisher<ChatModelStreamingEvent> events) {
        try {
            ChatResponse response = model.exchange(request)
                    .cancelWhen(() -> !events.hasSubscribers())
                    .answer(piece -> events.submit(new PartialResponse(piece)));
            events.submit(new CompleteResponse(response));
            events.close();
        } catch (RuntimeException | Error e) {
            events.closeExceptionally(e);
        }
    }

    private static final class Cancellation implements StreamingHandle {
        private volatile boolean cancelled;

        @Override
        public void cancel() {
            cancelled = true;
        }

        @Override
        public boolean isCancelled() {
            return cancelled;
        }
    }
}
