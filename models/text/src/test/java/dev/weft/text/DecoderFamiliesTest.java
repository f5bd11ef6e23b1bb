package dev.weft.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.io.Npy;
import dev.weft.io.Safetensors;
import dev.weft.text.internal.folder.ModelFolder;
import dev.weft.text.internal.folder.ModelWeights;
import dev.weft.text.testing.MiniatureDecoders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A miniature of each family gives transformers' logits, from a folder and from llama.cpp's conversion of it. */
class DecoderFamiliesTest {
    private static final LanguageModelOptions IDS_ONLY =
            LanguageModelOptions.defaults().withoutTokenizer();
    private static final int[] IDS =
            IntStream.range(0, 20).map(i -> (7 * i * i + 3 * i + 1) % 40).toArray();

    @ParameterizedTest
    @ValueSource(strings = {"llama2", "llama3", "mistral", "qwen2", "qwen3", "gemma3", "gpt2"})
    void bothKindsOfFileGiveTheLogitsOfTransformers(String name) throws IOException {
        assertLogits(MiniatureDecoders.path(name), name);
        assertLogits(MiniatureDecoders.path(name + ".gguf"), name);
    }

    @ParameterizedTest
    @ValueSource(strings = {"llama-biases", "qwen2-window", "gemma3-images", "gpt2-scaled"})
    void settingsThatOnlyFoldersHaveCount(String name) throws IOException {
        assertLogits(MiniatureDecoders.path(name), name);
    }

    @Test
    void aHeadOfItsOwnCountsWhereTheSettingsCallItTied(@TempDir Path folder) throws IOException {
        String key = "\"tie_word_embeddings\": ";

        assertLogits(MiniatureDecoders.edited("llama-biases", key + false, key + true, folder), "llama-biases");
    }

    @Test
    void onlyAnExactCopyOfTheEmbeddingsIsTakenForThem(@TempDir Path folder) throws IOException {
        float[] table = new float[100_000];
        float[] tuned = table.clone();
        tuned[tuned.length - 1] = 1;
        Safetensors.write(
                folder.resolve("model.safetensors"),
                Map.of(
                        "table", NdArray.of(table, table.length),
                        "copy", NdArray.of(table, table.length),
                        "tuned", NdArray.of(tuned, table.length)));
        ModelWeights weights = ModelFolder.open(folder).weights();

        assertThat(weights.areIdentical("table", "copy")).isTrue();
        assertThat(weights.areIdentical("table", "tuned")).isFalse();
    }

    @Test
    void scoresAreTheLogSoftmaxOfTheLogits() throws IOException {
        TokenSequence sequence =
                LanguageModel.load(MiniatureDecoders.path("qwen3"), IDS_ONLY).newSequence();
        int[] text = IntStream.range(0, 50).map(i -> IDS[i % IDS.length]).toArray();
        sequence.append(IDS[0]);
        double[] scores = sequence.appendAndScore(text);
        for (int i = text.length - 1; i >= 0; i--) {
            sequence.truncate(i + 1);
            float[] logits = sequence.logits();
            double sum = IntStream.range(0, logits.length)
                    .mapToDouble(id -> Math.exp(logits[id]))
                    .sum();
            assertThat(scores[i]).isCloseTo(logits[text[i]] - Math.log(sum), within(1e-4));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "llama2 | \"llama\" | \"mamba\" | 'model_type' is mamba",
                "llama2 | \"linear\" | \"longrope\" | rope_type' is longrope",
                "llama2 | \"head_dim\" | \"partial_rotary_factor\": 0.5, \"head_dim\" | 'partial_rotary_factor' is 0.5",
                "llama2 | \"head_dim\" | \"hidden_act\": \"mish\", \"head_dim\" | 'hidden_act' is mish",
                "llama2 | \"head_dim\" | \"quantization_config\": {\"quant_method\": \"awq\"}, \"head_dim\" | is awq",
                "llama2 | \"num_hidden_layers\": 2 | \"num_hidden_layers\": 1 | the weight 'model.layers.1.",
                "llama2 | \"num_hidden_layers\": 2 | \"num_hidden_layers\": 3 | lacks the weight 'blk.2.attn_norm",
                "llama2 | \"intermediate_size\": 24 | \"intermediate_size\": 32 | has the shape [24, 16]",
                "qwen3 | \"qwen3\" | \"llama\" | k_norm.weight', for which its architecture has no place",
                "gemma3 | \"final_logit | \"attn_logit | 'attn_logit_softcapping' is 4.0",
                "gpt2 | \"n_ctx\": 32 | \"add_cross_attention\": true | 'add_cross_attention' is true"
            },
            quoteCharacter = '`')
    void whatWouldChangeTheResultIsRefusedByName(
            String name, String text, String replacement, String message, @TempDir Path folder) throws IOException {
        Path model = MiniatureDecoders.edited(name, text, replacement, folder);
        assertThatThrownBy(() -> LanguageModel.load(model, IDS_ONLY))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message);
    }

    /** Reads a prompt, then more at once, then single tokens, and at last goes back. */
    private static void assertLogits(Path model, String name) throws IOException {
        float[] expected = Npy.read(MiniatureDecoders.path(name + ".npy")).toFloatArray();
        int words = expected.length / IDS.length;
        TokenSequence sequence = LanguageModel.load(model, IDS_ONLY).newSequence();
        for (int end : new int[] {9, 16, 17, 18, 19, 20, 1}) {
            sequence.truncate(Math.min(sequence.size(), end));
            sequence.append(Arrays.copyOfRange(IDS, sequence.size(), end));
            assertThat(sequence.logits())
                    .as("%s after %d tokens", model, end)
                    .containsExactly(Arrays.copyOfRange(expected, (end - 1) * words, end * words), within(1e-4f));
        }
    }
}
