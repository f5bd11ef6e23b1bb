package dev.weft.benchmarks.worker;

import ai.onnxruntime.OrtException;
import dev.weft.Device;
import dev.weft.benchmarks.work.OnnxRuntimeEmbedder;
import dev.weft.text.Embedder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Embeds one sentence. The model is the folder of {@code texts.py}, and loading it includes the tokenizer. */
public abstract class ColdEmbedding extends ColdProcess {
    private static final List<String> TEXT =
            List.of("Which of these reports say anything about the cost of the new bridge?");

    private float[][] vectors = {};

    abstract float[][] embed(List<String> texts);

    @Override
    final void compile(List<RawInput> inputs) {
        // Loading has done that.
    }

    @Override
    final void call() {
        vectors = embed(TEXT);
    }

    @Override
    final List<float[]> lastOutputs() {
        return List.of(vectors);
    }

    /** Uses an {@link Embedder}. */
    public static final class OnWeft extends ColdEmbedding {
        private @Nullable Embedder embedder;

        public static void main(String[] arguments) throws Exception {
            new OnWeft().measure(arguments);
        }

        @Override
        void load(String folder, int threads) throws IOException {
            embedder = Embedder.load(Path.of(folder, "model"), Device.cpu().threads(threads));
        }

        @Override
        float[][] embed(List<String> texts) {
            return Objects.requireNonNull(embedder).embed(texts);
        }

        @Override
        void warmUp() {
            Objects.requireNonNull(embedder).warmUp();
        }
    }

    /** Uses an {@link OnnxRuntimeEmbedder}. */
    public static final class OnOnnxRuntime extends ColdEmbedding {
        private @Nullable OnnxRuntimeEmbedder embedder;

        public static void main(String[] arguments) throws Exception {
            new OnOnnxRuntime().measure(arguments);
        }

        @Override
        void load(String folder, int threads) throws IOException, OrtException {
            embedder = new OnnxRuntimeEmbedder(Path.of(folder), threads);
        }

        @Override
        float[][] embed(List<String> texts) {
            return Objects.requireNonNull(embedder).embed(texts);
        }

        @Override
        void warmUp() {
            // Its kernels are compiled ahead of time.
        }
    }
}
