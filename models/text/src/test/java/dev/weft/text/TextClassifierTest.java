package dev.weft.text;

import static dev.weft.text.testing.MiniatureEncoders.QUERY;
import static dev.weft.text.testing.MiniatureEncoders.TEXTS;
import static dev.weft.text.testing.MiniatureEncoders.assertClose;
import static dev.weft.text.testing.MiniatureEncoders.copy;
import static dev.weft.text.testing.MiniatureEncoders.edit;
import static dev.weft.text.testing.MiniatureEncoders.expected;
import static dev.weft.text.testing.MiniatureEncoders.folder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.text.testing.MiniatureEncoders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The models with heads: the classifier and the reranker. */
class TextClassifierTest {
    private static final float TOLERANCE = 1e-5f;
    private static final List<Map.Entry<String, String>> PAIRS =
            TEXTS.stream().map(text -> Map.entry(QUERY, text)).toList();

    @TempDir
    Path scratch;

    @ParameterizedTest
    @ValueSource(strings = {"bert", "roberta", "mpnet", "distilbert", "modernbert", "modernbert-mean"})
    void textsAndPairsAgreeWithTransformers(String name) throws IOException {
        TextClassifier classifier = TextClassifier.load(folder(name));

        assertClose(logits(classifier.classify(TEXTS)), expected(name, "texts"), TOLERANCE);
        assertClose(logits(classifier.classifyPairs(PAIRS)), expected(name, "pairs"), TOLERANCE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"roberta", "modernbert-mean"})
    void tokensAgreeWithTransformers(String name) throws IOException {
        edit(copy(name, scratch).resolve("config.json"), "ForSequence", "ForToken");
        TextClassifier tagger = TextClassifier.load(scratch);
        List<TaggedText> tagged = tagger.tag(TEXTS.subList(0, 3));

        assertClose(
                tagged.stream().map(MiniatureEncoders::logits).toArray(float[][]::new),
                expected(name, "tokens"),
                TOLERANCE);
        assertThat(tagged.get(0).tags()).extracting(TaggedText.Tag::start).containsExactly(0, 2, 3, 4, 6, 7, 8, 9, 10);
        assertThatThrownBy(() -> tagger.classify("a")).hasMessageEndingWith("Use tag.");
    }

    @Test
    void anotherArchitectureRunsFromItsOnnxFile() throws IOException {
        assertClose(
                logits(TextClassifier.load(folder("albert")).classifyPairs(PAIRS)),
                expected("albert", "pairs"),
                TOLERANCE);
    }

    @Test
    void anOnnxFileLikeRobertaHasTwoPositionsFewerThanItsTableHasRows() throws IOException {
        edit(copy("albert", scratch).resolve("config.json"), "\"albert\"", "\"longformer\"");
        edit(scratch.resolve("tokenizer_config.json"), "\"model_max_length\":24,", "");
        assertThat(TextClassifier.load(scratch).maxTokens()).isEqualTo(24);
    }

    @Test
    void scoresAreTheSoftmaxUnlessSeveralLabelsMayApply() throws IOException {
        edit(
                copy("bert", scratch).resolve("config.json"),
                "\"model_type\"",
                "\"problem_type\":\"multi_label_classification\",\"model_type\"");
        double[] powers = IntStream.range(0, 3)
                .mapToDouble(i -> Math.exp(expected("bert", "texts")[0][i]))
                .toArray();
        double best = Arrays.stream(powers).max().orElseThrow();
        TextClassifier exclusive = TextClassifier.load(folder("bert"));
        TextClassifier.Result result = exclusive.classify(TEXTS.get(0));

        assertThat(exclusive.labels()).containsExactly("O", "B-X", "I-X");
        assertThat(powers[exclusive.labels().indexOf(result.label())]).isEqualTo(best);
        assertThat((double) result.score())
                .isCloseTo(best / Arrays.stream(powers).sum(), within(1e-5));
        assertThat((double) TextClassifier.load(scratch).classify(TEXTS.get(0)).score())
                .isCloseTo(best / (1 + best), within(1e-5));
    }

    @Test
    void wordsJoinIntoEntitiesByTheLabelsOfTheirFirstTokens() {
        List<TaggedText.Tag> tags = List.of(
                tag(0, 1, 0, "B-PER"),
                tag(1, 3, 0, "O"),
                tag(3, 8, 1, "I-PER"),
                tag(8, 12, 2, "B-PER"),
                tag(12, 15, 3, "O"),
                tag(15, 20, 4, "LOC"));

        assertThat(new TaggedText("Ada King Bob in Rome", tags, new TokenCount(8, 0)).entities())
                .containsExactly(
                        new TaggedText.Entity("PER", "Ada King", 0, 8, 0.5f),
                        new TaggedText.Entity("PER", "Bob", 9, 12, 0.5f),
                        new TaggedText.Entity("LOC", "Rome", 16, 20, 0.5f));
    }

    @Test
    void aRerankerInShardsAgreesWithSentenceTransformers() throws IOException {
        Reranker reranker = Reranker.load(folder("reranker"));
        List<Reranker.Result> ranked = reranker.rank(QUERY, TEXTS);

        assertClose(new float[][] {reranker.score(QUERY, TEXTS)}, expected("reranker", "scores"), TOLERANCE);
        assertThat(ranked).extracting(result -> -result.score()).isSorted();
        assertThat(ranked).allMatch(result -> result.text().equals(TEXTS.get(result.index())));
        assertThat(ranked)
                .filteredOn(result -> result.tokens().truncated())
                .extracting(Reranker.Result::index)
                .containsExactly(4);
    }

    @Test
    void aModelForAnotherTaskIsRefused() {
        assertThatThrownBy(() -> Reranker.load(folder("bert"))).hasMessageContaining("Use it as a TextClassifier");
        assertThatThrownBy(() -> TextClassifier.load(folder("sentence")))
                .hasMessageContainingAll("DistilBertModel", "no head");
    }

    private static TaggedText.Tag tag(int start, int end, int word, String label) {
        return new TaggedText.Tag(start, end, word, new Classification(label, 0.5f, new float[0], new float[0]));
    }

    private static float[][] logits(List<TextClassifier.Result> results) {
        return results.stream().map(result -> result.classification().logits()).toArray(float[][]::new);
    }
}
