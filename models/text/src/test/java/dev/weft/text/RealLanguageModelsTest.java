package dev.weft.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.array.BlockFormat;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.testing.PythonOracle;
import dev.weft.text.testing.RealModels;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Published models give the tokens and the text that transformers does in f32, and llama.cpp's perplexity in blocks. */
class RealLanguageModelsTest {
    private static final String GPT2 = "openai-community/gpt2";
    private static final String SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct";

    @ParameterizedTest
    @ValueSource(strings = {GPT2, SMOL})
    void greedyTokensAreThoseOfTransformers(String name) throws IOException, InterruptedException {
        Path folder = RealModels.folder(name, "model.safetensors");
        Path results =
                PythonOracle.run("tests/oracles/greedy_tokens.py", RealModels.folder(GPT2), RealModels.folder(SMOL));
        List<Config> cases = Config.read(results.resolve("cases.json"))
                .get(folder.toString())
                .elements();
        assertThat(cases).isNotEmpty();
        LanguageModel model = LanguageModel.load(Path.of(name));
        for (Config expected : cases) {
            GenerationOptions brief = GenerationOptions.defaults().maxTokens(32);
            Completion completion = expected.get("question").isPresent()
                    ? model.chat().send(expected.get("question").asString(), brief)
                    : model.generate(expected.get("prompt").asString(), brief);
            assertThat(completion.ids())
                    .isEqualTo(expected.get("ids").elements().stream()
                            .map(Config::asInt)
                            .toList());
            assertThat(completion.text()).isEqualTo(expected.get("text").asString());
        }
    }

    /** GPT-2's rows divide into the blocks of every format, which SmolLM2's do not. */
    @TestFactory
    Stream<DynamicTest> perplexityIsThatOfLlamaCpp() throws IOException, InterruptedException {
        String llama = System.getenv("WEFT_LLAMA");
        assumeTrue(llama != null, "needs WEFT_LLAMA, a folder that tests/benchmarks/llama/build has filled");
        Path results =
                PythonOracle.run("tests/oracles/perplexities.py", llama, RealModels.folder(GPT2, "model.safetensors"));
        Config scores = Config.read(results.resolve("scores.json"));
        return Stream.of(BlockFormat.values())
                .map(format -> DynamicTest.dynamicTest(format.name(), () -> assertPerplexity(format, scores, results)));
    }

    private static void assertPerplexity(BlockFormat format, Config scores, Path results) throws IOException {
        int[] ids =
                scores.get("ids").elements().stream().mapToInt(Config::asInt).toArray();
        double expected = scores.get("perplexities").get(format.name()).asDouble();
        LanguageModel model = LanguageModel.load(results.resolve(format + ".gguf"));

        assertThat(model.tokenizer().ids(scores.get("text").asString())).startsWith(ids);
        // Prompts and single tokens take different kernels.
        for (int atOnce : new int[] {ids.length, 1}) {
            double perplexity = perplexity(model, ids, atOnce);
            System.out.println(format + ", " + atOnce + " at once: " + perplexity + ", llama.cpp " + expected);
            assertThat(perplexity).isCloseTo(expected, withinPercentage(1));
        }
    }

    private static double perplexity(LanguageModel model, int[] ids, int atOnce) {
        TokenSequence sequence = model.newSequence();
        sequence.append(ids[0]);
        double total = 0;
        for (int done = 1; done < ids.length; done += atOnce) {
            total += Arrays.stream(
                            sequence.appendAndScore(Arrays.copyOfRange(ids, done, Math.min(ids.length, done + atOnce))))
                    .sum();
        }
        return Math.exp(-total / (ids.length - 1));
    }
}
