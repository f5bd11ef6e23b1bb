package dev.weft.springai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.text.ChatTurn;
import dev.weft.text.Completion;
import dev.weft.text.GenerationOptions;
import dev.weft.text.LanguageModel;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.messages.SystemMessage;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.StructuredOutputChatOptions;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.function.FunctionToolCallback;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** The beans against the library, whose own tests hold it to transformers. */
class WeftChatAutoConfigurationTest {
    private static final Path MODEL =
            Path.of(System.getProperty("weft.root"), "models/text/src/test/resources/dev/weft/text/decoders/chat.gguf");
    private static final ApplicationContextRunner BARE =
            new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(WeftChatAutoConfiguration.class));
    private static final ApplicationContextRunner APPLICATION =
            BARE.withPropertyValues("spring.ai.weft.chat.model=" + MODEL, "spring.ai.weft.chat.max-tokens=8");

    @Test
    void aPropertyGivesAModelThatAnswersAndStreams() {
        List<Observation.Context> seen = new ArrayList<>();
        ObservationRegistry registry = ObservationRegistry.create();
        registry.observationConfig().observationHandler(seen::add);

        APPLICATION.withBean(ObservationRegistry.class, () -> registry).run(context -> {
            Completion expected = context.getBean(LanguageModel.class)
                    .chat(List.of(ChatTurn.system("s")))
                    .send("Hi", GenerationOptions.defaults().maxTokens(8));
            ChatModel model = context.getBean(ChatModel.class);
            Prompt prompt = new Prompt(new SystemMessage("s"), new UserMessage("Hi"));
            ChatResponse response = model.call(prompt);
            List<ChatResponse> pieces = model.stream(prompt).toStream().toList();

            assertThat(response.getResult().getOutput().getText()).isEqualTo(expected.text());
            assertThat(response.getResult().getMetadata().getFinishReason()).isEqualTo("MAX_TOKENS");
            assertThat(pieces.stream()
                            .map(piece -> piece.getResult().getOutput().getText())
                            .collect(Collectors.joining()))
                    .isEqualTo(expected.text());
            assertThat(pieces.get(pieces.size() - 1).getMetadata().getUsage().getTotalTokens())
                    .isEqualTo(expected.promptTokens() + 8);
        });
        assertThat(seen)
                .hasSize(2)
                .allSatisfy(call -> assertThat(call.toString()).contains("gen_ai.usage.output_tokens='8'"));
    }

    @Test
    void optionsAreHonouredOrRefused() {
        APPLICATION.run(context -> {
            ChatModel model = context.getBean(ChatModel.class);
            ChatOptions schema = StructuredOutputChatOptions.builder()
                    .outputSchema("{\"const\": [\"one\", \"two\"]}")
                    .maxTokens(30)
                    .build();

            assertThat(model.call(new Prompt("Hi", schema))
                            .getResult()
                            .getOutput()
                            .getText())
                    .isEqualToIgnoringWhitespace("[\"one\",\"two\"]");
            assertThatThrownBy(() -> model.call(new Prompt(
                            "Hi", ChatOptions.builder().model("another").build())))
                    .hasMessageContaining("another");
            assertThatThrownBy(() -> model.stream("x".repeat(600)).blockLast())
                    .hasMessageContaining("the context is full");
        });
    }

    /** A chat client makes a request's options in this way. */
    @Test
    void theModelsOwnOptionsCarryASchemaAndTools() {
        APPLICATION.run(context -> {
            ChatModel model = context.getBean(ChatModel.class);
            ChatOptions schema = model.getOptions()
                    .mutate()
                    .combineWith(StructuredOutputChatOptions.builder()
                            .outputSchema("{\"const\": 7}")
                            .topK(3))
                    .build();
            ChatOptions tools = schema.mutate()
                    .combineWith(ToolCallingChatOptions.builder()
                            .toolCallbacks(FunctionToolCallback.builder("time", () -> "noon")
                                    .build()))
                    .build();

            assertThat(schema.mutate().build()).isEqualTo(schema);
            assertThat(schema.getTopK()).isEqualTo(3);
            assertThat(model.call(new Prompt("Hi", schema))
                            .getResult()
                            .getOutput()
                            .getText())
                    .isEqualToIgnoringWhitespace("7");
            assertThatThrownBy(() -> model.call(new Prompt("Hi", tools))).hasMessageContaining("do not call tools");
        });
    }

    @Test
    void withoutThePropertyOrWithAnotherProviderThereIsNoModel() {
        BARE.run(context -> assertThat(context).doesNotHaveBean(ChatModel.class));
        APPLICATION
                .withPropertyValues("spring.ai.model.chat=none")
                .run(context -> assertThat(context).doesNotHaveBean(ChatModel.class));
    }
}
