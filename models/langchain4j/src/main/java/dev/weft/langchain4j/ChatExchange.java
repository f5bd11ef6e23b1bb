package dev.weft.langchain4j;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.exception.UnsupportedFeatureException;
import dev.langchain4j.internal.Json;
import dev.langchain4j.internal.JsonSchemaElementUtils;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ResponseFormat;
import dev.langchain4j.model.chat.request.ResponseFormatType;
import dev.langchain4j.model.chat.request.json.JsonRawSchema;
import dev.langchain4j.model.chat.request.json.JsonSchemaElement;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.FinishReason;
import dev.langchain4j.model.output.TokenUsage;
import dev.weft.text.ChatTurn;
import dev.weft.text.Completion;
import dev.weft.text.GenerationOptions;
import dev.weft.text.JsonSchema;
import dev.weft.text.LanguageModel;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A request in Weft's terms. What the model could not honour is refused, and never left out. */
record ChatExchange(LanguageModel model, List<ChatTurn> turns, GenerationOptions options) {
    static ChatExchange of(LanguageModel model, GenerationOptions defaults, ChatRequest request) {
        if (request.modelName() != null && !request.modelName().equals(model.name())) {
            throw new UnsupportedFeatureException(
                    "the request's modelName is " + request.modelName() + ", but this model is " + model.name());
        }
        if (request.toolSpecifications() != null
                && !request.toolSpecifications().isEmpty()) {
            throw new UnsupportedFeatureException(
                    "Weft's models do not call tools. Ask for a JSON schema, and make the call with the answer.");
        }
        return new ChatExchange(
                model, request.messages().stream().map(ChatExchange::turn).toList(), options(defaults, request));
    }

    ChatExchange cancelWhen(BooleanSupplier condition) {
        return new ChatExchange(model, turns, options.cancelWhen(condition));
    }

    ChatResponse answer(Consumer<String> listener) {
        Completion completion = model.answer(turns, options, listener);
        return ChatResponse.builder()
                .aiMessage(AiMessage.from(completion.text()))
                .modelName(model.name())
                .tokenUsage(new TokenUsage(
                        completion.promptTokens(), completion.ids().size()))
                .finishReason(
                        switch (completion.stopReason()) {
                            case FINISHED, STOP_STRING -> FinishReason.STOP;
                            case MAX_TOKENS, CONTEXT_FULL -> FinishReason.LENGTH;
                            case CANCELLED -> FinishReason.OTHER;
                        })
                .build();
    }

    private static ChatTurn turn(ChatMessage message) {
        if (message instanceof SystemMessage system) {
            return ChatTurn.system(system.text());
        }
        if (message instanceof UserMessage user) {
            return ChatTurn.user(
                    user.contents().stream().map(ChatExchange::text).collect(Collectors.joining("\n")));
        }
        if (message instanceof AiMessage answer && !answer.hasToolExecutionRequests()) {
            return ChatTurn.assistant(Objects.requireNonNullElse(answer.text(), ""));
        }
        throw new UnsupportedFeatureException(
                "Weft's models take only the text of the system, the user and the assistant, not " + message);
    }

    private static String text(Content content) {
        if (content instanceof TextContent text) {
            return text.text();
        }
        throw new UnsupportedFeatureException("Weft's models take only text, not " + content.type());
    }

    private static GenerationOptions options(GenerationOptions defaults, ChatRequest request) {
        GenerationOptions options = defaults;
        options = request.temperature() == null ? options : options.temperature(request.temperature());
        options = request.topK() == null ? options : options.topK(request.topK());
        options = request.topP() == null ? options : options.topP(request.topP());
        options = request.presencePenalty() == null ? options : options.presencePenalty(request.presencePenalty());
        options = request.frequencyPenalty() == null ? options : options.frequencyPenalty(request.frequencyPenalty());
        options = request.maxOutputTokens() == null ? options : options.maxTokens(request.maxOutputTokens());
        if (request.stopSequences() != null && !request.stopSequences().isEmpty()) {
            options = options.stopAt(request.stopSequences().toArray(String[]::new));
        }
        ResponseFormat format = request.responseFormat();
        return format == null || format.type() == ResponseFormatType.TEXT ? options : options.schema(schema(format));
    }

    private static JsonSchema schema(ResponseFormat format) {
        if (format.jsonSchema() == null) {
            return JsonSchema.anyObject();
        }
        JsonSchemaElement root = format.jsonSchema().rootElement();
        // A strict schema has all the properties of the class that the answer is mapped to, and no others.
        return JsonSchema.parse(
                root instanceof JsonRawSchema raw
                        ? raw.schema()
                        : Json.toJson(JsonSchemaElementUtils.toMap(root, true)));
    }
}
