package dev.weft.text;

import static dev.weft.text.testing.MiniatureEncoders.assertClose;
import static dev.weft.text.testing.MiniatureEncoders.expected;
import static dev.weft.text.testing.MiniatureEncoders.folder;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.testing.MiniatureEncoders;
import dev.weft.text.testing.PythonOracle;
import dev.weft.text.testing.RealModels;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Published models against sentence-transformers and transformers. */
class PublishedEncodersTest {
    private static final String MINILM = "sentence-transformers/all-MiniLM-L6-v2";
    private static final String RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2";
    private static final String SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english";
    private static final String ENTITIES = "dslim/bert-base-NER";
    private static final List<String> EMBEDDERS = List.of(
            MINILM,
            "sentence-transformers/all-mpnet-base-v2",
            "intfloat/e5-small-v2",
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            "ibm-granite/granite-embedding-small-english-r2");

    private static final float TOLERANCE = 1e-4f;
    private static final String QUESTION = "Who wrote the first program?";
    private static final List<String> SAMPLES = List.of(
            "Ada Lovelace wrote a program for Charles Babbage's engine in London.",
            "",
            "  What a DULL, overlong film!\n",
            "Die Katze schläft. 猫が寝ている。 Кошка спит 🐈",
            "if (a[i] != null) { return \"[SEP] <pad> </s>\"; }",
            IntStream.range(0, 50)
                    .mapToObj(day -> "On day " + day + " the river rose by " + day * 7 % 11 + " feet.")
                    .collect(Collectors.joining(" ")));

    private static Config oracle;

    @BeforeAll
    static void askTheOracle(@TempDir Path scratch) throws IOException, InterruptedException {
        List<Map<String, String>> models = new ArrayList<>();
        EMBEDDERS.forEach(name -> models.add(task(name, "embeddings")));
        models.addAll(List.of(task(RERANKER, "pairs"), task(SENTIMENT, "texts"), task(ENTITIES, "tokens")));
        Path cases = scratch.resolve("cases.json");
        JSON.std.write(new TreeMap<>(Map.of("models", models, "texts", SAMPLES, "query", QUESTION)), cases.toFile());
        oracle =
                Config.read(PythonOracle.run("tests/oracles/encoders.py", cases).resolve("expected.json"));
    }

    static List<String> embedders() {
        return EMBEDDERS;
    }

    @ParameterizedTest
    @MethodSource("embedders")
    void embeddings(String name) throws IOException {
        assertSameVectors(Embedder.load(name).embed(SAMPLES), reference(name));
    }

    @Test
    void embeddingsFromAnOnnxFile() throws IOException {
        Embedder export = Embedder.load(RealModels.folder("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"));

        assertSameVectors(export.withMaxTokens(256).normalised().embed(SAMPLES), reference(MINILM));
    }

    @Test
    void reranking() throws IOException {
        float[] scores = Reranker.load(RERANKER).score(QUESTION, SAMPLES);

        assertClose(
                IntStream.range(0, scores.length)
                        .mapToObj(i -> new float[] {scores[i]})
                        .toArray(float[][]::new),
                reference(RERANKER),
                TOLERANCE);
    }

    @Test
    void sentiment() throws IOException {
        List<TextClassifier.Result> results = TextClassifier.load(SENTIMENT).classify(SAMPLES);

        assertClose(
                results.stream().map(result -> result.classification().logits()).toArray(float[][]::new),
                reference(SENTIMENT),
                TOLERANCE);
        assertThat(results.get(2).label()).isEqualTo("NEGATIVE");
    }

    @Test
    void entities() throws IOException {
        List<TaggedText> tagged = TextClassifier.load(ENTITIES).tag(SAMPLES);

        assertClose(
                tagged.stream().map(MiniatureEncoders::logits).toArray(float[][]::new), reference(ENTITIES), TOLERANCE);
        assertThat(tagged.get(0).entities())
                .extracting(entity -> entity.label() + " " + entity.text())
                .containsExactly("PER Ada Lovelace", "PER Charles Babbage", "LOC London");
    }

    private static void assertSameVectors(float[][] actual, float[][] expected) {
        assertClose(actual, expected, TOLERANCE);
        for (int text = 0; text < expected.length; text++) {
            assertThat(Embedder.similarity(actual[text], expected[text])).isGreaterThan(0.9999);
        }
    }

    private static float[][] reference(String name) {
        return MiniatureEncoders.rows(oracle.get(name));
    }

    private static Map<String, String> task(String name, String task) {
        String folder = RealModels.folder(name, "model.safetensors").toString();
        return new TreeMap<>(Map.of("name", name, "task", task, "folder", folder));
    }
}
