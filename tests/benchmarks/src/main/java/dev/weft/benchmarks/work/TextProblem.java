package dev.weft.benchmarks.work;

import ai.onnxruntime.OrtException;
import dev.weft.Device;
import dev.weft.array.NdArray;
import dev.weft.text.Embedder;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** From texts to their vectors, with all-MiniLM-L6-v2 as it is published. {@code texts.py} provides the files. */
public final class TextProblem implements Problem {
    public static final Path FOLDER = ModelFiles.FOLDER.resolve("text");

    /** The export that ONNX Runtime's form of the model is made from. */
    public static final Path EXPORT = ModelFiles.of("minilm");

    /** It is written last. */
    public static final Path TEXTS = FOLDER.resolve("texts.txt");

    static final BenchmarkRow WARM_ROW =
            new BenchmarkRow("embed", RowGroup.TEXT, "MiniLM, 2,000 texts to vectors", 1.25, 0, TextProblem::new);
    static final BenchmarkRow START_ROW =
            new BenchmarkRow("start-embed", RowGroup.START, "MiniLM, a text to its vector", 2, 0, TextProblem::new);

    /** So many texts are compared, and serve for warming up. */
    private static final int SAMPLE = 100;

    private TextProblem() {}

    public static boolean isOf(BenchmarkRow row) {
        return row.equals(WARM_ROW) || row.equals(START_ROW);
    }

    @Override
    public Map<String, NdArray> arrays() {
        return Map.of();
    }

    @Override
    public ReadyWork onWeft(int threads) throws IOException {
        Embedder embedder = Embedder.load(
                FOLDER.resolve("model"), Device.cpu().threads(threads).requireVectors());
        return new Embedding(Files.readAllLines(TEXTS), embedder::embed, embedder::warmUp, embedder::close);
    }

    @Override
    public Optional<ReadyWork> onOnnxRuntime(int threads) throws IOException, OrtException {
        OnnxRuntimeEmbedder embedder = new OnnxRuntimeEmbedder(FOLDER, threads);
        return Optional.of(new Embedding(Files.readAllLines(TEXTS), embedder::embed, () -> {}, embedder::close));
    }

    private record Embedding(
            List<String> texts, Function<List<String>, float[][]> embed, Runnable warming, Runnable closing)
            implements ReadyWork {
        @Override
        public NdArray check() {
            float[][] vectors = embed.apply(texts.subList(0, SAMPLE));
            FloatBuffer joined = FloatBuffer.allocate(SAMPLE * vectors[0].length);
            Arrays.stream(vectors).forEach(joined::put);
            return NdArray.of(joined.array(), joined.capacity());
        }

        @Override
        public void warmUp() {
            warming.run();
        }

        @Override
        public void practise() {
            check();
        }

        @Override
        public void run() {
            float[][] unused = embed.apply(texts);
        }

        @Override
        public void close() {
            closing.run();
        }
    }
}
