package dev.weft.langchain4j;

import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.request.EmbeddingInput;
import dev.langchain4j.model.embedding.request.EmbeddingParameter;
import dev.langchain4j.model.embedding.request.EmbeddingRequest;
import dev.langchain4j.model.embedding.request.EmbeddingRequestParameters;
import dev.langchain4j.model.embedding.response.EmbeddingResponse;
import dev.weft.text.Embedder;
import dev.weft.text.TokenCount;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * An {@link Embedder} as LangChain4j's embedding model. It is thread-safe.
 *
 * <pre>{@code
 * EmbeddingModel model = WeftEmbeddingModel.load("sentence-transformers/all-MiniLM-L6-v2");
 * }</pre>
 *
 * <p>A request's input type chooses the model's prompt for queries or for documents, and its dimensions shorten the
 * vectors. A response's usage is a {@link WeftTokenUsage}, which tells whether texts were cut.
 */
public final class WeftEmbeddingModel implements EmbeddingModel {
    private final Embedder embedder;

    /** Wraps an embedder, with its device, prompts and length. */
    public WeftEmbeddingModel(Embedder embedder) {
        this.embedder = Objects.requireNonNull(embedder);
    }

    /** Loads a model for the CPU, from a folder or by its name in the local cache of the Hugging Face hub. */
    public static WeftEmbeddingModel load(String model) {
        try {
            return new WeftEmbeddingModel(Embedder.load(model));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public EmbeddingResponse doEmbed(EmbeddingRequest request) {
        List<String> texts = request.inputs().stream().map(EmbeddingInput::text).toList();
        List<Embedder.Result> results = embedderFor(request).embedWithCounts(texts);
        return EmbeddingResponse.builder()
                .embeddings(results.stream()
                        .map(result -> Embedding.from(result.vector()))
                        .toList())
                .modelName(modelName())
                .tokenUsage(new WeftTokenUsage(TokenCount.total(
                        results.stream().map(Embedder.Result::tokens).toList())))
                .build();
    }

    @Override
    public Set<EmbeddingParameter<?>> supportedParameters() {
        return Set.of(EmbeddingRequestParameters.INPUT_TYPE, EmbeddingRequestParameters.DIMENSIONS);
    }

    @Override
    public int dimension() {
        return embedder.dimension();
    }

    @Override
    public String modelName() {
        return embedder.name();
    }

    /** Returns a counter of this model's tokens, for a splitter to keep segments within the model's length. */
    public WeftTokenCountEstimator tokenCountEstimator() {
        return new WeftTokenCountEstimator(embedder.tokenizer());
    }

    private Embedder embedderFor(EmbeddingRequest request) {
        Embedder sized = request.dimensions() == null ? embedder : embedder.withDimension(request.dimensions());
        if (request.inputType() == null) {
            return sized;
        }
        return switch (request.inputType()) {
            case QUERY -> sized.forQueries();
            case DOCUMENT -> sized.forDocuments();
        };
    }
}
