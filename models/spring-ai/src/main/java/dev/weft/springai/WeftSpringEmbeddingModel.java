package dev.weft.springai;

import dev.weft.error.InvalidInputException;
import dev.weft.text.Embedder;
import dev.weft.text.TokenCount;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.metadata.DefaultUsage;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.BatchingStrategy;
import org.springframework.ai.embedding.Embedding;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingOptions;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.ai.embedding.EmbeddingResponseMetadata;
import org.springframework.ai.embedding.observation.DefaultEmbeddingModelObservationConvention;
import org.springframework.ai.embedding.observation.EmbeddingModelObservationContext;
import org.springframework.ai.embedding.observation.EmbeddingModelObservationDocumentation;

/**
 * An {@link Embedder} as Spring AI's embedding model. It is thread-safe.
 *
 * <p>Vector stores embed what they keep as documents, and a query as one string, so those get the model's prompts for
 * documents and for queries. A response's native usage is a {@link TokenCount}, which tells whether texts were cut.
 */
public final class WeftSpringEmbeddingModel implements EmbeddingModel {
    private final Embedder embedder;
    private final ObservationRegistry observations;

    /** Wraps an embedder, with its device, prompts and length. */
    public WeftSpringEmbeddingModel(Embedder embedder) {
        this(embedder, ObservationRegistry.NOOP);
    }

    /** Wraps an embedder, and reports each call to the registry. */
    public WeftSpringEmbeddingModel(Embedder embedder, ObservationRegistry observations) {
        this.embedder = Objects.requireNonNull(embedder);
        this.observations = Objects.requireNonNull(observations);
    }

    @Override
    public EmbeddingResponse call(EmbeddingRequest request) {
        return observe(embedder, request.getInstructions(), request.getOptions());
    }

    @Override
    public float[] embed(String query) {
        return observe(embedder.forQueries(), List.of(query), null).getResult().getOutput();
    }

    @Override
    public float[] embed(Document document) {
        return embedDocuments(List.of(document), null).get(0);
    }

    /** The strategy is not used: it exists for the limits of remote services, and the embedder makes its own batches. */
    @Override
    public List<float[]> embed(
            List<Document> documents, @Nullable EmbeddingOptions options, BatchingStrategy strategy) {
        return embedDocuments(documents, options);
    }

    @Override
    public int dimensions() {
        return embedder.dimension();
    }

    private List<float[]> embedDocuments(List<Document> documents, @Nullable EmbeddingOptions options) {
        List<String> texts = documents.stream().map(this::textOf).toList();
        return observe(embedder.forDocuments(), texts, options).getResults().stream()
                .map(Embedding::getOutput)
                .toList();
    }

    private String textOf(Document document) {
        String text = getEmbeddingContent(document);
        if (text == null) {
            throw new InvalidInputException("the document " + document.getId() + " has no text to embed");
        }
        return text;
    }

    private EmbeddingResponse observe(Embedder prompted, List<String> texts, @Nullable EmbeddingOptions options) {
        if (options != null && options.getModel() != null && !options.getModel().equals(embedder.name())) {
            throw new InvalidInputException(
                    "the request is for the model " + options.getModel() + ", but this one is " + embedder.name());
        }
        Integer dimensions = options == null ? null : options.getDimensions();
        Embedder sized = dimensions == null ? prompted : prompted.withDimension(dimensions);
        EmbeddingOptions used = EmbeddingOptions.builder()
                .model(sized.name())
                .dimensions(sized.dimension())
                .build();
        EmbeddingModelObservationContext context = EmbeddingModelObservationContext.builder()
                .embeddingRequest(new EmbeddingRequest(texts, used))
                .provider("weft")
                .build();
        return EmbeddingModelObservationDocumentation.EMBEDDING_MODEL_OPERATION
                .observation(null, new DefaultEmbeddingModelObservationConvention(), () -> context, observations)
                .observe(() -> {
                    EmbeddingResponse response = respond(sized.embedWithCounts(texts));
                    context.setResponse(response);
                    return response;
                });
    }

    private EmbeddingResponse respond(List<Embedder.Result> results) {
        TokenCount tokens =
                TokenCount.total(results.stream().map(Embedder.Result::tokens).toList());
        return new EmbeddingResponse(
                IntStream.range(0, results.size())
                        .mapToObj(index -> new Embedding(results.get(index).vector(), index))
                        .toList(),
                new EmbeddingResponseMetadata(
                        embedder.name(), new DefaultUsage(tokens.used(), 0, tokens.used(), tokens)));
    }
}
