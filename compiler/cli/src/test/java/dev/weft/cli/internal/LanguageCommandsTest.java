package dev.weft.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.text.Completion;
import dev.weft.text.Conversation;
import dev.weft.text.GenerationOptions;
import dev.weft.text.LanguageModel;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The commands against the library, whose own tests hold it to transformers. */
class LanguageCommandsTest {
    private static final Path MODELS =
            Path.of(System.getProperty("weft.root"), "models/text/src/test/resources/dev/weft/text/decoders");
    private static final Path MODEL = MODELS.resolve("chat.gguf");
    private static final GenerationOptions BRIEF = GenerationOptions.defaults().maxTokens(4);

    @Test
    void generateStreamsTheTextOrGivesItsIds() throws IOException {
        LanguageModel model = LanguageModel.load(MODEL);
        Outcome plain =
                Outcome.ofSuccess("generate", MODEL, "Once", "--max-tokens", 4, "--temperature", 2, "--seed", 5);
        assertThat(plain.out())
                .isEqualTo(model.generate("Once", BRIEF.temperature(2).seed(5)).text() + System.lineSeparator());
        assertThat(plain.err())
                .containsPattern("read 4 tokens .* wrote 4 \\([\\d.]+ tokens/s\\); stopped by --max-tokens");

        Completion answer = model.chat().send("Hi", BRIEF);
        assertThat(Outcome.ofSuccess(
                                "generate",
                                MODELS.resolve("chat"),
                                "Hi",
                                "--chat",
                                "--quantise",
                                "q8_0",
                                "--max-tokens",
                                4,
                                "--json")
                        .json())
                .containsEntry("/text", answer.text())
                .containsEntry("/ids/3", answer.ids().get(3).toString())
                .containsEntry("/stop_reason", "max_tokens");
    }

    @Test
    void chatTakesATurnFromEachLineAndOutlivesAFullContext() throws IOException {
        Conversation expected = LanguageModel.load(MODEL).chat();
        String first = expected.send("Hi", BRIEF).text() + System.lineSeparator();
        String second = expected.send("Ça va?", BRIEF).text() + System.lineSeparator();
        InputStream original = System.in;
        try {
            System.setIn(new ByteArrayInputStream(
                    ("Hi\r\n\n" + "x".repeat(600) + "\nÇa va?\n/new\nHi\n/quit\nunread").getBytes(UTF_8)));
            Outcome outcome = Outcome.of("chat", MODEL, "--max-tokens", 4);
            assertThat(outcome.out()).isEqualTo(first + second + first);
            assertThat(outcome.err()).contains("the context is full", "/new");
            assertThat(outcome.exitCode()).isEqualTo(2);
        } finally {
            System.setIn(original);
        }
    }

    @Test
    void benchGivesBothRates() throws IOException {
        Map<String, String> figures = Outcome.ofSuccess(
                        "bench", MODEL, "--prompt-tokens", 9, "--new-tokens", 3, "--warm-up", 0, "--json")
                .json();
        assertThat(Double.parseDouble(figures.get("/prefill_tokens_per_s"))).isPositive();
        assertThat(Double.parseDouble(figures.get("/decode_tokens_per_s"))).isPositive();
    }

    @Test
    void tokenizeReadsAGgufFile() {
        assertThat(Outcome.ofSuccess("tokenize", MODEL, "soon<|over|>", "--json")
                        .out())
                .contains("256", "259")
                .isEqualTo(Outcome.ofSuccess("tokenize", MODELS.resolve("chat"), "soon<|over|>", "--json")
                        .out());
    }

    @Test
    void mistakesAreNamed() {
        Outcome.of("generate", "absent.gguf", "Hi").assertRefused("absent.gguf: no such file");
        Outcome.of("generate", "nobody/nothing", "Hi").assertRefused("hf download nobody/nothing");
        Outcome.of("bench", "nobody/nothing").assertRefused("hf download nobody/nothing");
        Outcome.of("generate", MODEL, "Hi", "--temperature", -1).assertRefused("temperature");
        Outcome.of("generate", MODEL, "Hi", "--system", "Be brief.").assertRefused("--chat");
        Outcome.of("bench", MODEL, "--prompt-tokens", 600).assertRefused("context of 600");
        Outcome.of("bench", MODEL, "--new-tokens", 0).assertRefused("at least 1");
    }
}
