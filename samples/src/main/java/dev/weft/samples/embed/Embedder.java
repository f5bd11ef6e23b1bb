package dev.weft.samples.embed;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I64;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.onnx.Onnx;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Turns sentences into vectors of length one. Any number of threads may share it. */
final class Embedder implements AutoCloseable {
    private static final int BATCH_SIZE = 32;

    private final WordPiece tokenizer;
    private final Program program;
    private final int maxTokens;

    private Embedder(WordPiece tokenizer, Program program, int maxTokens) {
        this.tokenizer = tokenizer;
        this.program = program;
        this.maxTokens = maxTokens;
    }

    /** Loads and compiles the ONNX model in a folder, which also holds its tokenizer.json or vocab.txt. */
    static Embedder load(Path folder, Device device, int maxTokens) throws IOException {
        ModelFolder files = ModelFolder.find(folder);
        WordPiece tokenizer = WordPiece.load(files.tokenizer());
        return new Embedder(tokenizer, withPooling(Onnx.load(files.model())).compile(device), maxTokens);
    }

    /** Returns a vector for each sentence. The dot product of two is their cosine similarity. */
    float[][] embed(List<String> sentences) {
        List<float[]> embeddings = new ArrayList<>();
        for (int start = 0; start < sentences.size(); start += BATCH_SIZE) {
            List<String> batch = sentences.subList(start, Math.min(start + BATCH_SIZE, sentences.size()));
            NdArray result = Objects.requireNonNull(program.run(tokenize(batch)).get("embedding"));
            float[] values = result.toFloatArray();
            int width = (int) result.dim(1);
            for (int row = 0; row < batch.size(); row++) {
                embeddings.add(Arrays.copyOfRange(values, row * width, (row + 1) * width));
            }
        }
        return embeddings.toArray(float[][]::new);
    }

    @Override
    public void close() {
        program.close();
    }

    /** Puts the encoder into a graph that also averages its tokens, so that the compiler sees both as one. */
    private static Graph withPooling(Graph encoder) {
        Graph g = new Graph();
        Shape tokens = Shape.of(Dim.dynamic("sentences"), Dim.dynamic("tokens"));
        Tensor ids = g.input("ids", I64, tokens);
        Tensor mask = g.input("mask", I64, tokens);

        Map<String, Tensor> arguments = new HashMap<>();
        encoder.inputs().forEach((name, declared) -> {
            Tensor argument = switch (name) {
                case "input_ids" -> ids;
                case "attention_mask" -> mask;
                case "token_type_ids" -> ids.zerosLike();
                default ->
                    throw new InvalidInputException(
                            "the model takes '" + name + "', so it is not a BERT-style encoder");
            };
            arguments.put(name, argument.cast(declared.dtype()));
        });
        Tensor states = g.call(encoder, arguments).values().iterator().next().cast(F32);

        // A model may pool for itself. If not, the sum over the real tokens points the same way as their mean.
        Tensor pooled = states.rank() == 2
                ? states
                : states.mul(mask.cast(F32).unsqueeze(2)).sum(1);
        g.output("embedding", pooled.div(pooled.square().sum(1, true).sqrt().maximum(1e-12)));
        return g;
    }

    /** Pads the sentences to one length. The mask hides the padding, whatever its ids. */
    private Map<String, NdArray> tokenize(List<String> sentences) {
        List<int[]> rows = sentences.stream()
                .map(sentence -> tokenizer.encode(sentence, maxTokens))
                .toList();
        int length = rows.stream().mapToInt(row -> row.length).max().orElseThrow();
        long[] ids = new long[rows.size() * length];
        long[] mask = new long[ids.length];
        for (int row = 0; row < rows.size(); row++) {
            for (int i = 0; i < rows.get(row).length; i++) {
                ids[row * length + i] = rows.get(row)[i];
                mask[row * length + i] = 1;
            }
        }
        return Map.of("ids", NdArray.of(ids, rows.size(), length), "mask", NdArray.of(mask, rows.size(), length));
    }
}
