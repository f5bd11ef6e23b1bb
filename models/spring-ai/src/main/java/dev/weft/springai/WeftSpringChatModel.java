package dev.weft.springai;

import dev.weft.error.InvalidInputException;
import dev.weft.text.ChatTurn;
import dev.weft.text.Completion;
import dev.weft.text.GenerationOptions;
import dev.weft.text.JsonSchema;
import dev.weft.text.LanguageModel;
import dev.weft.text.StopReason;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.MessageType;
import org.springframework.ai.chat.metadata.ChatGenerationMetadata;
import org.springframework.ai.chat.metadata.ChatResponseMetadata;
import org.springframework.ai.chat.metadata.DefaultUsage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.observation.ChatModelObservationContext;
import org.springframework.ai.chat.observation.ChatModelObservationDocumentation;
import org.springframework.ai.chat.observation.DefaultChatModelObservationConvention;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.content.MediaContent;
import org.springframework.ai.model.tool.StructuredOutputChatOptions;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.core.scheduler.Schedulers;

/**
 * A {@link LanguageModel} as Spring AI's chat model, which also streams. It is thread-safe.
 *
 * <p>An answer follows the output schema of {@link StructuredOutputChatOptions}. Tools and media are refused. A
 * response's finish reason is the name of a {@link StopReason}.
 */
public final class WeftSpringChatModel implements ChatModel {
    private final LanguageModel model;
    private final GenerationOptions defaults;
    private final ObservationRegistry observations;

    /** Wraps a model, which writes as its files recommend. */
    public WeftSpringChatModel(LanguageModel model) {
        this(model, GenerationOptions.defaults(), ObservationRegistry.NOOP);
    }

    /** Wraps a model, with the options that hold where a prompt gives none, and reports each call to the registry. */
    public WeftSpringChatModel(LanguageModel model, GenerationOptions defaults, ObservationRegistry observations) {
        this.model = Objects.requireNonNull(model);
        this.defaults = Objects.requireNonNull(defaults);
        this.observations = Objects.requireNonNull(observations);
    }

    @Override
    public ChatResponse call(Prompt prompt) {
        ChatModelObservationContext context = context(prompt, false);
        return observation(context).observe(() -> response(answer(context, options(prompt), piece -> {}), true));
    }

    /** Each subscription writes an answer, on a thread that may block. Its last response has the usage and no text. */
    @Override
    public Flux<ChatResponse> stream(Prompt prompt) {
        return Flux.<ChatResponse>create(sink -> write(prompt, sink)).subscribeOn(Schedulers.boundedElastic(), false);
    }

    @Override
    public ChatOptions getOptions() {
        return WeftChatOptions.of(model.name());
    }

    private void write(Prompt prompt, FluxSink<ChatResponse> sink) {
        ChatModelObservationContext context = context(prompt, true);
        Observation parent = sink.contextView()
                .<Observation>getOrEmpty(ObservationThreadLocalAccessor.KEY)
                .orElse(null);
        observation(context).parentObservation(parent).observe(() -> {
            Completion completion = answer(
                    context,
                    options(prompt).cancelWhen(sink::isCancelled),
                    piece -> sink.next(new ChatResponse(List.of(new Generation(new AssistantMessage(piece))))));
            sink.next(response(completion, false));
        });
        sink.complete();
    }

    private Completion answer(
            ChatModelObservationContext context, GenerationOptions options, Consumer<String> listener) {
        List<ChatTurn> turns = context.getRequest().getInstructions().stream()
                .map(WeftSpringChatModel::turn)
                .toList();
        Completion completion = model.answer(turns, options, listener);
        context.setResponse(response(completion, true));
        return completion;
    }

    private ChatModelObservationContext context(Prompt prompt, boolean streaming) {
        return ChatModelObservationContext.builder()
                .prompt(prompt.getOptions() == null ? new Prompt(prompt.getInstructions(), getOptions()) : prompt)
                .provider("weft")
                .streaming(streaming)
                .build();
    }

    private Observation observation(ChatModelObservationContext context) {
        return ChatModelObservationDocumentation.CHAT_MODEL_OPERATION.observation(
                null, new DefaultChatModelObservationConvention(), () -> context, observations);
    }

    private ChatResponse response(Completion completion, boolean withText) {
        int read = completion.promptTokens();
        int written = completion.ids().size();
        Generation answer = new Generation(
                new AssistantMessage(withText ? completion.text() : ""),
                ChatGenerationMetadata.builder()
                        .finishReason(completion.stopReason().name())
                        .build());
        return new ChatResponse(
                List.of(answer),
                ChatResponseMetadata.builder()
                        .model(model.name())
                        .usage(new DefaultUsage(
                                read, written, read + written, null, (long) completion.cachedTokens(), null))
                        .build());
    }

    private static ChatTurn turn(Message message) {
        if (message.getMessageType() == MessageType.TOOL
                || (message instanceof AssistantMessage answer && answer.hasToolCalls())
                || (message instanceof MediaContent content
                        && !content.getMedia().isEmpty())) {
            throw new InvalidInputException("Weft's models take only text, and no media or calls of tools");
        }
        return new ChatTurn(message.getMessageType().getValue(), Objects.requireNonNullElse(message.getText(), ""));
    }

    private GenerationOptions options(Prompt prompt) {
        ChatOptions given = Objects.requireNonNullElseGet(prompt.getOptions(), this::getOptions);
        if (given.getModel() != null && !given.getModel().equals(model.name())) {
            throw new InvalidInputException(
                    "the prompt is for the model " + given.getModel() + ", but this one is " + model.name());
        }
        if (given instanceof ToolCallingChatOptions tools
                && tools.getToolCallbacks() != null
                && !tools.getToolCallbacks().isEmpty()) {
            throw new InvalidInputException(
                    "Weft's models do not call tools. Ask for a JSON schema, and make the call with the answer.");
        }
        GenerationOptions options = defaults;
        options = given.getTemperature() == null ? options : options.temperature(given.getTemperature());
        options = given.getTopK() == null ? options : options.topK(given.getTopK());
        options = given.getTopP() == null ? options : options.topP(given.getTopP());
        options = given.getPresencePenalty() == null ? options : options.presencePenalty(given.getPresencePenalty());
        options = given.getFrequencyPenalty() == null ? options : options.frequencyPenalty(given.getFrequencyPenalty());
        options = given.getMaxTokens() == null ? options : options.maxTokens(given.getMaxTokens());
        options = given.getStopSequences() == null
                ? options
                : options.stopAt(given.getStopSequences().toArray(String[]::new));
        return given instanceof StructuredOutputChatOptions structured && structured.getOutputSchema() != null
                ? options.schema(JsonSchema.parse(structured.getOutputSchema()))
                : options;
    }
}
