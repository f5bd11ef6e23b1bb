package dev.weft.langchain4j;

import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.common.AbstractEmbeddingModelIT;
import dev.langchain4j.model.embedding.listener.EmbeddingModelListener;
import dev.weft.text.Embedder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** LangChain4j's own tests of an embedding model, on a miniature that has prompts. */
class EmbeddingModelContractTest extends AbstractEmbeddingModelIT {
    private static final Path FOLDER =
            Path.of(System.getProperty("weft.root"), "models/text/src/test/resources/encoders/sentence");

    private final EmbeddingModel model = WeftEmbeddingModel.load(FOLDER.toString());
    private final Embedder closed = Embedder.load(FOLDER);

    EmbeddingModelContractTest() throws IOException {
        closed.close();
    }

    @Override
    protected List<EmbeddingModel> models() {
        return List.of(model);
    }

    @Override
    protected EmbeddingModel modelWith(EmbeddingModelListener listener) {
        return model.addListener(listener);
    }

    @Override
    protected EmbeddingModel failingModelWith(EmbeddingModelListener listener) {
        return new WeftEmbeddingModel(closed).addListener(listener);
    }

    @Override
    protected int dimensionsParameter() {
        return 3;
    }

    @Override
    protected boolean supportsImageInput() {
        return false;
    }

    // Each of the following has an opposite that runs. Without their annotations they are not reported as skipped.

    @Override
    protected void should_embed_image(EmbeddingModel unused) {}

    @Override
    protected void should_embed_interleaved_text_and_image(EmbeddingModel unused) {}

    @Override
    protected void should_fail_when_input_type_is_not_supported(EmbeddingModel unused) {}

    @Override
    protected void should_fail_when_dimensions_is_not_supported(EmbeddingModel unused) {}
}
