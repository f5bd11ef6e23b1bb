package dev.weft.text;

import static dev.weft.text.testing.MiniatureEncoders.TEXTS;
import static dev.weft.text.testing.MiniatureEncoders.assertClose;
import static dev.weft.text.testing.MiniatureEncoders.copy;
import static dev.weft.text.testing.MiniatureEncoders.edit;
import static dev.weft.text.testing.MiniatureEncoders.expected;
import static dev.weft.text.testing.MiniatureEncoders.folder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EmbedderTest {
    private static final float TOLERANCE = 1e-5f;

    @TempDir
    Path scratch;

    @ParameterizedTest
    @ValueSource(strings = {"bert", "roberta", "xlm-roberta", "mpnet", "distilbert", "modernbert", "albert"})
    void eachArchitectureAgreesWithSentenceTransformers(String name) throws IOException {
        assertClose(Embedder.load(folder(name)).embed(TEXTS), expected(name, "embeddings"), TOLERANCE);
    }

    @Test
    void poolingsDenseLayersAndPromptsAreTheModelsOwn() throws IOException {
        Embedder embedder = Embedder.load(folder("sentence"));

        assertClose(embedder.embed(TEXTS), expected("sentence", "embeddings"), TOLERANCE);
        assertClose(embedder.forQueries().embed(TEXTS), expected("sentence", "queries"), TOLERANCE);
        assertClose(embedder.forDocuments().embed(TEXTS), expected("sentence", "documents"), TOLERANCE);
        assertClose(embedder.withPrompt("q: ").embed(TEXTS), expected("sentence", "queries"), TOLERANCE);
        assertClose(embedder.withDimension(3).normalised().embed(TEXTS), expected("sentence", "short"), TOLERANCE);
        assertClose(
                embedder.withPrompts("", "q: ").forDocuments().embed(TEXTS),
                expected("sentence", "queries"),
                TOLERANCE);
        assertThat(embedder.dimension()).isEqualTo(6);
        assertThat(embedder.prompts()).containsEntry("topic", "t: ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sentence_bert_config.json", "sentence_roberta_config.json"})
    void olderFilesGiveTheirPoolingAndLength(String settings) throws IOException {
        copy("mpnet", Files.createDirectory(scratch.resolve("0_Transformer")));
        Files.writeString(scratch.resolve("modules.json"), """
                [{"path": "0_Transformer", "type": "sentence_transformers.models.Transformer"},
                 {"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"}]""");
        Files.writeString(scratch.resolve("0_Transformer").resolve(settings), """
                {"max_seq_length": 9, "config_args": {"trust_remote_code": true}}""");
        Files.writeString(
                Files.createDirectory(scratch.resolve("1_Pooling")).resolve("config.json"),
                "{\"pooling_mode_cls_token\": true, \"pooling_mode_mean_tokens\": false}");

        assertClose(Embedder.load(scratch).embed(TEXTS), expected("first-token", "embeddings"), TOLERANCE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"query_length": 8}                          | 'query_length' is 8
            {"tokenizer_args": {"model_max_length": 8}}  | 'tokenizer_args.model_max_length' is 8
            """, quoteCharacter = '`')
    void aSettingOfTheEncoderThatWouldBeLostIsRefused(String settings, String cause) throws IOException {
        Files.writeString(copy("sentence", scratch).resolve("sentence_bert_config.json"), settings);

        assertThatThrownBy(() -> Embedder.load(scratch)).hasMessageContaining(cause);
    }

    @Test
    void aWarmUpChangesNoBit() throws IOException {
        Embedder embedder = Embedder.load(folder("distilbert"));
        float[][] before = embedder.embed(TEXTS);
        embedder.warmUp();

        assertThat(embedder.embed(TEXTS)).isDeepEqualTo(before);
    }

    @Test
    void theCallerSeesWhatWasCut() throws IOException {
        Embedder embedder = Embedder.load(folder("bert"));

        assertThat(embedder.embedWithCounts(List.of("cat", "a".repeat(30))))
                .extracting(Embedder.Result::tokens)
                .containsExactly(new TokenCount(5, 0), new TokenCount(24, 8));
        assertThat(embedder.withMaxTokens(4).embed("cat")).isEqualTo(embedder.embed("ca"));
        assertThatThrownBy(() -> embedder.withMaxTokens(27)).hasMessageContaining("at most 26");
        assertThatThrownBy(() -> embedder.embed(Arrays.asList("a", null))).hasMessage("text 1 is null");
        assertThat(embedder.embed(List.of())).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"modernbert", "albert"})
    void manyTextsOnManyThreadsKeepTheirOrder(String name) throws IOException {
        Embedder embedder = Embedder.load(folder(name));
        float[][] each = expected(name, "embeddings");

        IntStream.range(0, 2).parallel().forEach(seed -> {
            int[] chosen = new Random(seed).ints(1500, 0, TEXTS.size()).toArray();
            assertClose(
                    embedder.embed(Arrays.stream(chosen).mapToObj(TEXTS::get).toList()),
                    Arrays.stream(chosen).mapToObj(i -> each[i]).toArray(float[][]::new),
                    TOLERANCE);
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            config.json           | "distilbert"     | "nomic_bert"  | 'model_type' is nomic_bert | onnx/model.onnx
            config.json           | "gelu"           | "mish"        | 'activation' is mish       | It has GELU
            config.json           | "hidden_dim":12  | "hidden_dim":9| ffn.lin1.weight            | same model
            config.json           | "n_layers":2     | "n_layers":3  | transformer.layer.2        | same model
            modules.json          | dense.Dense      | cnn.CNN       | CNN                        | it has Dense
            1_Pooling/config.json | "max"            | "median"      | median                     | lasttoken
            2_Dense/config.json   | }                | ]             | 2_Dense                    | Download the file again
            """, quoteCharacter = '`')
    void whatCannotRunIsNamedWithTheWayOut(String file, String piece, String replacement, String cause, String wayOut)
            throws IOException {
        edit(copy("sentence", scratch).resolve(file), piece, replacement);

        assertThatThrownBy(() -> Embedder.load(scratch))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll(cause, wayOut);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "config.json",
                "model.safetensors",
                "tokenizer.json",
                "modules.json",
                "1_Pooling/config.json",
                "2_Dense/model.safetensors"
            })
    void aMissingFileIsNamed(String file) throws IOException {
        Files.delete(copy("sentence", scratch).resolve(file));

        assertThatThrownBy(() -> Embedder.load(scratch))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll(file, "hf download");
    }

    @ParameterizedTest
    @CsvSource({
        "sentence, config.json",
        "sentence, model.safetensors",
        "sentence, tokenizer.json",
        "sentence, modules.json",
        "sentence, tokenizer_config.json",
        "sentence, 2_Dense/model.safetensors",
        "albert, onnx/model.onnx",
        "reranker, model-00002-of-00002.safetensors"
    })
    void halfAFileIsNamed(String model, String name) throws IOException {
        Path file = copy(model, scratch).resolve(name);
        byte[] whole = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(whole, whole.length / 2));

        assertThatThrownBy(() -> Embedder.load(scratch))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll(file.toString(), "Download the file again");
    }
}
