package dev.weft.cli.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.weft.array.NdArray;
import dev.weft.io.Npy;
import dev.weft.text.Embedder;
import dev.weft.text.Reranker;
import dev.weft.text.Tokenizer;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands against the library, whose own tests hold it to Hugging Face's. */
class TextsCommandTest {
    private static final Path MODELS =
            Path.of(System.getProperty("weft.root"), "models/text/src/test/resources/encoders");
    private static final Path BERT = MODELS.resolve("bert");
    private static final Path RERANKER = MODELS.resolve("reranker");

    /** More than one chunk of them, and from the 23rd on longer than the models take. */
    private static final List<String> MANY = IntStream.range(0, 150)
            .mapToObj(i -> "a".repeat(i % 30) + (char) ('a' + i / 30))
            .toList();

    @TempDir
    Path folder;

    @Test
    void tokenizeGivesUncutIdsWithTheSpecialOnes() throws IOException {
        List<String> texts = List.of("two\nlines", "", "a".repeat(40));
        Path file = Files.writeString(folder.resolve("texts.JSON"), JSON.std.asString(texts));
        Tokenizer tokenizer = Tokenizer.load(BERT);

        assertThat(JSON.std.listFrom(Outcome.ofSuccess("tokenize", BERT, "--texts", file, "--json")
                        .out()))
                .isEqualTo(texts.stream()
                        .map(text -> Arrays.stream(tokenizer.ids(text)).boxed().toList())
                        .toList());
        assertThat(Outcome.ofSuccess("tokenize", BERT, "ab").out())
                .matches("\\[CLS]:\\d+ a:\\d+ ##b:\\d+ \\[SEP]:\\d+\\R");
    }

    @Test
    void embedSavesARowForEachTextAndSaysWhatItCut() throws IOException {
        Path output = folder.resolve("vectors.npy");
        Outcome outcome = Outcome.ofSuccess(
                "embed", BERT, "--texts", Files.write(folder.resolve("texts.txt"), MANY), "--output", output);
        NdArray saved = Npy.read(output);
        Embedder embedder = Embedder.load(BERT);

        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.err()).contains("cut 40 texts at the model's 24 tokens, first number 23");
        assertThat(saved.shape()).containsExactly(MANY.size(), embedder.dimension());
        assertThat(Arrays.copyOfRange(saved.toFloatArray(), 140 * embedder.dimension(), 141 * embedder.dimension()))
                .containsExactly(embedder.embed(MANY.get(140)), within(1e-5f));
    }

    @Test
    void embedPrintsSimilarities() throws IOException {
        float[][] vectors = Embedder.load(BERT).embed(List.of("cat", "a\ndog"));
        String[] cells = Outcome.ofSuccess("embed", BERT, "cat", "a\ndog")
                .out()
                .lines()
                .toList()
                .get(2)
                .strip()
                .split(" +", 4);

        assertThat(Double.parseDouble(cells[1])).isCloseTo(Embedder.similarity(vectors[0], vectors[1]), within(1e-4));
        assertThat(cells).startsWith("2").endsWith("1.0000", "a dog");
    }

    @Test
    void rerankListsTheBestFirst() throws IOException {
        Path file = Files.write(folder.resolve("texts.txt"), MANY);
        Map<String, String> json = Outcome.ofSuccess("rerank", RERANKER, "cat", "--texts", file, "--json")
                .json();
        float[] scores = Reranker.load(RERANKER).score("cat", MANY);

        assertThat(IntStream.range(0, MANY.size()).mapToObj(rank -> {
                    int index = Integer.parseInt(json.get("/" + rank + "/index"));
                    float score = Float.parseFloat(json.get("/" + rank + "/score"));
                    assertThat(json).containsEntry("/" + rank + "/text", MANY.get(index));
                    assertThat(score).isCloseTo(scores[index], within(1e-5f));
                    return -score;
                }))
                .isSorted();
        assertThat(Outcome.ofSuccess("rerank", RERANKER, "cat", "dog").out()).containsPattern("\\d\\.\\d{4} +1  dog");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a b\n\nc", "\uFEFFa b\r\n\r\nc\r\n", "a b\r\rc\r", "a b\n\nc\n\n \n"})
    void linesAreTheSameHoweverTheyWereSaved(String content) throws IOException {
        Outcome outcome =
                Outcome.ofSuccess("tokenize", BERT, "--texts", Files.writeString(folder.resolve("t.txt"), content));

        assertThat(outcome.out())
                .isEqualTo(Outcome.ofSuccess("tokenize", BERT, "a b", "", "c").out());
        assertThat(outcome.err()).contains("line 2 is blank");
    }

    @Test
    void anotherEncodingIsRefused() throws IOException {
        for (Charset charset : List.of(ISO_8859_1, UTF_16, UTF_16LE)) {
            Path file = Files.writeString(folder.resolve("t.txt"), charset == ISO_8859_1 ? "café" : "tea", charset);
            Outcome.of("tokenize", BERT, "--texts", file).assertRefused("t.txt", "UTF-8");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"[\"a\",\n1]", "\n{\"a\": \"b\"}", "[\"a\"]\n[\"b\"]", "[\"a\",\n\"b", "[\"a\",\nnull]"})
    void otherJsonIsRefusedAtItsLine(String content) throws IOException {
        Outcome.of("tokenize", BERT, "--texts", Files.writeString(folder.resolve("t.json"), content))
                .assertRefused("t.json", "line 2");
    }

    @Test
    void whatIsMissingIsNamedAndNoInputIsReplaced() throws IOException {
        Path texts = Files.writeString(folder.resolve("texts.csv"), "cat");
        Path weights = Files.writeString(folder.resolve("model.safetensors"), "");

        Outcome.of("embed", BERT).assertRefused("--texts FILE");
        Outcome.of("embed", BERT, "cat", "--texts", texts).assertRefused("either");
        Outcome.of("embed", "nobody/nothing", "cat").assertRefused("hf download nobody/nothing");
        Outcome.of("embed", BERT, "--texts", Files.createFile(folder.resolve("empty")))
                .assertRefused("no texts");
        Outcome.of("embed", BERT, "--texts", texts, "--output", texts).assertRefused("would replace");
        Outcome.of("embed", folder, "cat", "--output", weights).assertRefused("would replace");
    }
}
