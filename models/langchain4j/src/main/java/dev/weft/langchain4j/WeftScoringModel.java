package dev.weft.langchain4j;

import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.model.scoring.ScoringModel;
import dev.weft.text.Reranker;
import dev.weft.text.TokenCount;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;

/**
 * A {@link Reranker} as LangChain4j's scoring model. It is thread-safe. Scores are logits or their sigmoids, as the model
 * specifies.
 */
public final class WeftScoringModel implements ScoringModel {
    private final Reranker reranker;

    /** Wraps a reranker, with its device and length. */
    public WeftScoringModel(Reranker reranker) {
        this.reranker = Objects.requireNonNull(reranker);
    }

    /** Loads a model for the CPU, from a folder or by its name in the local cache of the Hugging Face hub. */
    public static WeftScoringModel load(String model) {
        try {
            return new WeftScoringModel(Reranker.load(model));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Response<List<Double>> scoreAll(List<TextSegment> segments, String query) {
        List<Reranker.Result> results = reranker.scoreWithCounts(
                query, segments.stream().map(TextSegment::text).toList());
        return Response.from(
                results.stream().map(result -> (double) result.score()).toList(),
                new WeftTokenUsage(TokenCount.total(
                        results.stream().map(Reranker.Result::tokens).toList())));
    }
}
