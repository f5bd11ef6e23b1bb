package dev.weft.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.array.BlockFormat;
import dev.weft.error.BadRequestException;
import dev.weft.io.Npy;
import dev.weft.text.testing.MiniatureDecoders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Continuing a text, with a miniature whose tokens are bytes. */
class LanguageModelTest {
    private static final String PROMPT = MiniatureDecoders.CHAT_PROMPT;
    private static final GenerationOptions BRIEF = GenerationOptions.defaults().maxTokens(10);
    private static final GenerationOptions DRAWN =
            BRIEF.temperature(1.5).seed(7).maxTokens(60);
    private static final LanguageModel MODEL = load("chat.gguf", LanguageModelOptions.defaults());

    @Test
    void quantisedWeightsGiveTheGreedyTokensOfTransformers() throws IOException {
        List<Integer> expected = Arrays.stream(
                        Npy.read(MiniatureDecoders.path("chat.npy")).toIntArray())
                .boxed()
                .toList();
        Completion completion = MODEL.generate(PROMPT, BRIEF);
        assertThat(completion.ids()).isEqualTo(expected);
        assertThat(completion.stopReason()).isEqualTo(StopReason.MAX_TOKENS);
        assertThat(completion.promptTokens()).isEqualTo(MODEL.tokenizer().ids(PROMPT).length);

        List<Double> shares = new ArrayList<>();
        LanguageModel quantised = load(
                "chat",
                LanguageModelOptions.defaults().quantise(BlockFormat.Q8_0).onProgress(shares::add));
        assertThat(quantised.generate(PROMPT, BRIEF).ids()).isEqualTo(expected);
        assertThat(logits(quantised)).isEqualTo(logits(MODEL));
        assertThat(shares).isSorted().endsWith(1.0);
    }

    @Test
    void streamedPiecesAreTheDecodedTokens() {
        for (int seed = 0; seed < 10; seed++) {
            List<String> pieces = new ArrayList<>();
            Completion completion = MODEL.generate(PROMPT, DRAWN.seed(seed), pieces::add);
            int[] ids = completion.ids().stream().mapToInt(id -> id).toArray();
            assertThat(String.join("", pieces))
                    .isEqualTo(completion.text())
                    .isEqualTo(MODEL.tokenizer().decode(ids));
        }
    }

    @Test
    void threadsGetWhatTheyWouldAlone() {
        IntFunction<List<Integer>> draw =
                seed -> MODEL.generate(PROMPT, DRAWN.seed(seed)).ids();
        List<List<Integer>> alone = IntStream.range(0, 6).mapToObj(draw).toList();
        assertThat(IntStream.range(0, 6).parallel().mapToObj(draw).toList())
                .isEqualTo(alone)
                .doesNotHaveDuplicates();
    }

    @Test
    void aStopStringEndsTheText() {
        String text = MODEL.generate(PROMPT, DRAWN).text();
        String stop = text.substring(5, 8);
        Completion stopped = MODEL.generate(PROMPT, DRAWN.stopAt("never said", stop));
        assertThat(stopped.text()).isEqualTo(text.substring(0, text.indexOf(stop)));
        assertThat(stopped.stopReason()).isEqualTo(StopReason.STOP_STRING);
    }

    @Test
    void aStopStringMayBeASpecialToken() {
        GenerationOptions wild = DRAWN.temperature(1000).topK(0).maxTokens(100);
        for (long seed = 0; ; seed++) {
            List<Integer> ids = MODEL.generate(PROMPT, wild.seed(seed)).ids();
            int special = IntStream.range(0, ids.size() - 1)
                    .filter(i -> MODEL.tokenizer().isSpecial(ids.get(i)))
                    .findFirst()
                    .orElse(-1);
            if (special >= 0) {
                Completion stopped = MODEL.generate(
                        PROMPT, wild.seed(seed).stopAt(MODEL.tokenizer().token(ids.get(special))));
                assertThat(stopped.ids()).isEqualTo(ids.subList(0, special + 1));
                assertThat(stopped.stopReason()).isEqualTo(StopReason.STOP_STRING);
                return;
            }
            assertThat(seed).as("draws without a special token").isLessThan(20);
        }
    }

    @Test
    void theFilesSayWhereToEndAndHowToDraw(@TempDir Path folder) throws IOException {
        List<Integer> greedy = load("chat", LanguageModelOptions.defaults())
                .generate(PROMPT, BRIEF)
                .ids();
        MiniatureDecoders.edited("chat", "llama", "llama", folder);
        Files.writeString(
                folder.resolve("generation_config.json"),
                "{\"do_sample\": true, \"temperature\": 9.0, \"eos_token_id\": [259, " + greedy.get(3) + "]}");
        LanguageModel model = LanguageModel.load(folder);
        Completion ended = model.generate(PROMPT, BRIEF.temperature(0));
        assertThat(ended.ids()).isEqualTo(greedy.subList(0, greedy.indexOf(greedy.get(3)) + 1));
        assertThat(ended.stopReason()).isEqualTo(StopReason.FINISHED);
        assertThat(model.generate(PROMPT, BRIEF.seed(1)).ids()).isNotEqualTo(ended.ids());
    }

    @Test
    void aSchemaHoldsEvenWhereTokensRunShort() {
        GenerationOptions options = DRAWN.stopAt(",").schema(JsonSchema.parse("""
                {"type": "array", "prefixItems": [{"enum": ["é", "ü"]}, {"type": "string"}], "items": false, "minItems": 2}"""));
        Completion cut = MODEL.generate(PROMPT, options.temperature(0).maxTokens(14));
        assertThat(cut.text()).matches("(?s)\\s*\\[\\s*\"[éü]\",\\s*\".*\"\\s*]");
        assertThat(cut.stopReason()).isEqualTo(StopReason.MAX_TOKENS);

        Completion whole = MODEL.generate(PROMPT, DRAWN.schema(JsonSchema.parse("{\"type\": \"boolean\"}")));
        assertThat(whole.text().strip()).isIn("true", "false");
        assertThat(whole.stopReason()).isEqualTo(StopReason.FINISHED);
    }

    @Test
    void aFullContextIsAnOutcome() {
        LanguageModel model = load("chat.gguf", LanguageModelOptions.defaults().contextLength(18));
        Completion completion = model.generate(PROMPT);
        assertThat(completion.stopReason()).isEqualTo(StopReason.CONTEXT_FULL);
        assertThat(completion.ids())
                .isEqualTo(MODEL.generate(PROMPT, BRIEF).ids().subList(0, 18 - completion.promptTokens()));
        assertThatThrownBy(() -> model.generate("x".repeat(18)))
                .isInstanceOf(BadRequestException.class)
                .hasMessageContaining("the context is full: the prompt has 18 tokens");
        assertThatThrownBy(() -> model.newSequence().append(new int[19])).hasMessageContaining("context of 18");
        assertThatThrownBy(() -> model.newSequence().append(-1)).hasMessageContaining("no token -1");
    }

    @Test
    void aLongPromptIsReadInPartsWhileItsCacheGrows() {
        LanguageModel model = load("chat", LanguageModelOptions.defaults());
        int[] ids = new Random(1).ints(530, 0, 256).toArray();
        TokenSequence atOnce = model.newSequence();
        atOnce.append(ids);
        TokenSequence scored = model.newSequence();
        scored.append(ids[0]);
        double[] scores = scored.appendAndScore(Arrays.copyOfRange(ids, 1, ids.length));
        scored.truncate(ids.length - 1);
        assertThat(scores[ids.length - 2]).isCloseTo(scored.appendAndScore(ids[ids.length - 1])[0], within(1e-4));
        TokenSequence singly = model.newSequence();
        Arrays.stream(ids).forEach(singly::append);
        assertThat(atOnce.logits()).containsExactly(singly.logits(), within(1e-4f));
    }

    @Test
    void aConditionOrAnInterruptCancels() {
        AtomicInteger asked = new AtomicInteger();
        Completion cancelled = MODEL.generate(PROMPT, BRIEF.cancelWhen(() -> asked.incrementAndGet() > 3));
        assertThat(cancelled.stopReason()).isEqualTo(StopReason.CANCELLED);
        assertThat(cancelled.ids()).hasSize(3);

        Completion interrupted =
                MODEL.generate(PROMPT, DRAWN, piece -> Thread.currentThread().interrupt());
        assertThat(Thread.interrupted()).isTrue();
        assertThat(interrupted.stopReason()).isEqualTo(StopReason.CANCELLED);

        GenerationOptions twice = BRIEF.cancelWhen(() -> true).cancelWhen(() -> false);
        assertThat(MODEL.generate(PROMPT, twice).stopReason()).isEqualTo(StopReason.CANCELLED);
    }

    @Test
    void anInterruptWhileLogitsAreComputedAgainLosesNoToken() {
        TokenSequence sequence = MODEL.newSequence();
        sequence.append(5, 6, 7);
        sequence.truncate(2);
        Thread.currentThread().interrupt();
        assertThatThrownBy(sequence::logits).isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(sequence.size()).isEqualTo(2);
    }

    @Test
    void optionsOutOfRangeAreRefusedWhereTheyAreGiven() {
        assertThatThrownBy(() -> BRIEF.temperature(-1)).hasMessage("the temperature must be 0 or more, not -1.0");
        assertThatThrownBy(() -> BRIEF.topP(Double.NaN)).hasMessage("the top-p must be from 0 to 1, not NaN");
        assertThatThrownBy(() -> BRIEF.stopAt("")).hasMessageContaining("cannot be empty");
    }

    private static float[] logits(LanguageModel model) {
        TokenSequence sequence = model.newSequence();
        sequence.append(model.tokenizer().ids(PROMPT));
        return sequence.logits();
    }

    static LanguageModel load(String name, LanguageModelOptions options) {
        try {
            return LanguageModel.load(MiniatureDecoders.path(name), options);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
