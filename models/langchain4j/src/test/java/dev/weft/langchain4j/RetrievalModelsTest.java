package dev.weft.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.TokenCountEstimator;
import dev.langchain4j.model.embedding.request.EmbeddingInputType;
import dev.langchain4j.model.embedding.request.EmbeddingRequest;
import dev.langchain4j.model.output.TokenUsage;
import dev.weft.text.Embedder;
import dev.weft.text.Reranker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The adapters against the library, whose own tests hold it to Hugging Face's. The miniatures have a token a letter. */
class RetrievalModelsTest {
    private static final Path MODELS =
            Path.of(System.getProperty("weft.root"), "models/text/src/test/resources/encoders");

    @Test
    void theInputTypeChoosesThePrompt() throws IOException {
        Embedder embedder = Embedder.load(MODELS.resolve("sentence"));
        WeftEmbeddingModel model = new WeftEmbeddingModel(embedder);

        assertThat(model.embed("cat").content().vector()).isEqualTo(embedder.embed("cat"));
        assertThat(embed(model, EmbeddingInputType.QUERY))
                .isEqualTo(embedder.forQueries().embed("cat"));
        assertThat(embed(model, EmbeddingInputType.DOCUMENT))
                .isEqualTo(embedder.forDocuments().embed("cat"));
    }

    @Test
    void usageTellsWhatWasCutAndAddsUp() {
        WeftEmbeddingModel model =
                WeftEmbeddingModel.load(MODELS.resolve("bert").toString());
        TokenUsage usage = model.embedAll(List.of(TextSegment.from("cat"), TextSegment.from("a".repeat(30))))
                .tokenUsage();

        assertThat(new TokenUsage(1).add(usage).add(usage)).isInstanceOfSatisfying(WeftTokenUsage.class, sum -> {
            assertThat(sum.inputTokenCount()).isEqualTo(1 + 2 * (5 + 24));
            assertThat(sum.droppedTokenCount()).isEqualTo(2 * 8);
        });
    }

    @Test
    void countsAreUncutAndWithoutSpecialTokens() {
        TokenCountEstimator counter =
                WeftEmbeddingModel.load(MODELS.resolve("bert").toString()).tokenCountEstimator();

        assertThat(counter.estimateTokenCountInText("a".repeat(30))).isEqualTo(30);
        assertThat(counter.estimateTokenCountInMessages(
                        List.of(SystemMessage.from("a"), UserMessage.from("bc"), AiMessage.from("defg"))))
                .isEqualTo(7);
    }

    @Test
    void scoresKeepTheOrderOfTheSegments() throws IOException {
        Path folder = MODELS.resolve("reranker");
        List<String> texts = List.of("a cat", "dogs", "tax law");

        assertThat(WeftScoringModel.load(folder.toString())
                        .scoreAll(texts.stream().map(TextSegment::from).toList(), "pet")
                        .content()
                        .stream()
                        .map(Double::floatValue)
                        .toArray())
                .isEqualTo(Reranker.load(folder).scoreWithCounts("pet", texts).stream()
                        .map(Reranker.Result::score)
                        .toArray());
    }

    private static float[] embed(WeftEmbeddingModel model, EmbeddingInputType type) {
        return model.embed(
                        EmbeddingRequest.builder().input("cat").inputType(type).build())
                .embeddings()
                .get(0)
                .vector();
    }
}
