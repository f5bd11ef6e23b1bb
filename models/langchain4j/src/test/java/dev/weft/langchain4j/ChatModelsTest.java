package dev.weft.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ImageContent;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ResponseFormat;
import dev.langchain4j.model.chat.request.ResponseFormatType;
import dev.langchain4j.model.chat.request.json.JsonObjectSchema;
import dev.langchain4j.model.chat.request.json.JsonSchema;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.output.FinishReason;
import dev.weft.text.ChatTurn;
import dev.weft.text.Completion;
import dev.weft.text.GenerationOptions;
import dev.weft.text.LanguageModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import org.junit.jupiter.api.Test;

/** The adapters against the library, whose own tests hold it to transformers. */
class ChatModelsTest {
    private static final GenerationOptions BRIEF = GenerationOptions.defaults().maxTokens(8);

    private final LanguageModel library = LanguageModel.load(Path.of(
            System.getProperty("weft.root"), "models/text/src/test/resources/dev/weft/text/decoders/chat.gguf"));
    private final WeftChatModel model = new WeftChatModel(library, BRIEF.seed(3));

    ChatModelsTest() throws IOException {}

    @Test
    void messagesAndParametersReachTheModel() {
        Completion expected = library.chat(List.of(ChatTurn.system("s"), ChatTurn.user("a"), ChatTurn.assistant("b")))
                .send("c", BRIEF.seed(3).temperature(2).topK(9).maxTokens(5));
        ChatResponse response = model.chat(ChatRequest.builder()
                .messages(SystemMessage.from("s"), UserMessage.from("a"), AiMessage.from("b"), UserMessage.from("c"))
                .temperature(2.0)
                .topK(9)
                .maxOutputTokens(5)
                .build());

        assertThat(response.aiMessage().text()).isEqualTo(expected.text());
        assertThat(response.finishReason()).isEqualTo(FinishReason.LENGTH);
        assertThat(response.tokenUsage().totalTokenCount()).isEqualTo(expected.promptTokens() + 5);
    }

    @Test
    void anAnswerFollowsTheSchema() {
        JsonObjectSchema root = JsonObjectSchema.builder()
                .addBooleanProperty("ok", "all is well")
                .required("ok")
                .build();
        ResponseFormat format = ResponseFormat.builder()
                .type(ResponseFormatType.JSON)
                .jsonSchema(JsonSchema.builder().name("state").rootElement(root).build())
                .build();
        assertThat(model.chat(request()
                                .responseFormat(format)
                                .maxOutputTokens(20)
                                .build())
                        .aiMessage()
                        .text()
                        .replaceAll("\\s", ""))
                .isIn("{\"ok\":true}", "{\"ok\":false}");
    }

    @Test
    void whatTheModelCannotHonourIsRefused() {
        ToolSpecification tool = ToolSpecification.builder().name("clock").build();
        assertThatThrownBy(() -> model.chat(request().toolSpecifications(tool).build()))
                .hasMessageContaining("tools");
        assertThatThrownBy(() -> model.chat(request().modelName("another").build()))
                .hasMessageContaining("another");
        assertThatThrownBy(() -> model.chat(UserMessage.from(ImageContent.from("AAAA", "image/png"))))
                .hasMessageContaining("IMAGE");
    }

    @Test
    void aHandlerGetsThePiecesAndMayCancel() {
        WeftStreamingChatModel streaming = model.streaming(Runnable::run);
        Events whole = new Events(Integer.MAX_VALUE);
        streaming.chat("Hi", whole);
        assertThat(String.join("", whole.seen)).isEqualTo(model.chat("Hi") + "done");

        Events cancelled = new Events(1);
        streaming.chat("Hi", cancelled);
        assertThat(cancelled.seen).containsExactly(whole.seen.get(0));

        Events failed = new Events(1);
        streaming.chat("x".repeat(600), failed);
        assertThat(failed.seen).singleElement().asString().startsWith("the context is full");
    }

    @Test
    void aSubscriberGetsThePieces() {
        StringBuilder text = new StringBuilder();
        CompletableFuture<String> done = new CompletableFuture<>();
        model.streaming().chat("Hi").subscribe(new Flow.Subscriber<String>() {
            @Override
            public void onSubscribe(Flow.Subscription subscription) {
                subscription.request(Long.MAX_VALUE);
            }

            @Override
            public void onNext(String piece) {
                text.append(piece);
            }

            @Override
            public void onError(Throwable error) {
                done.completeExceptionally(error);
            }

            @Override
            public void onComplete() {
                done.complete(text.toString());
            }
        });
        assertThat(done.join()).isEqualTo(model.chat("Hi"));
    }

    private static ChatRequest.Builder request() {
        return ChatRequest.builder().messages(UserMessage.from("Hi"));
    }

    private static final class Events implements StreamingChatResponseHandler {
        final List<String> seen = new ArrayList<>();
        private final int wanted;

        Events(int wanted) {
            this.wanted = wanted;
        }

        @Override
        public void onPartialResponse(PartialResponse piece, PartialResponseContext context) {
            seen.add(piece.text());
            if (seen.size() == wanted) {
                context.streamingHandle().cancel();
            }
        }

        @Override
        public void onCompleteResponse(ChatResponse response) {
            seen.add("done");
        }

        @Override
        public void onError(Throwable error) {
            seen.add(String.valueOf(error.getMessage()));
        }
    }
}
