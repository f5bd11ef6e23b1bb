package dev.weft.benchmarks.work;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.weft.text.Tokenizer;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/**
 * Embeds texts with ONNX Runtime, in batches of texts of nearly one length. It has no tokenizer, so it gets Weft's. A cold
 * process uses this too, so there is no lambda or stream here.
 */
public final class OnnxRuntimeEmbedder {
    private static final int MAX_TOKENS = 256;

    /** With the padding. Half and twice as many are both slower. */
    private static final int BATCH_TOKENS = 512;

    private final OrtEnvironment environment;
    private final OrtSession session;
    private final Tokenizer tokenizer;

    /** Loads the tokenizer beside the model, as Weft does. */
    public OnnxRuntimeEmbedder(Path folder, int threads) throws IOException, OrtException {
        FutureTask<Tokenizer> reading = new FutureTask<>(new Callable<>() {
            @Override
            public Tokenizer call() throws IOException {
                return Tokenizer.load(folder.resolve("model")).truncatedTo(MAX_TOKENS);
            }
        });
        new Thread(reading).start();
        environment = OrtEnvironment.getEnvironment();
        try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
            options.setIntraOpNumThreads(threads);
            session = environment.createSession(folder.resolve("fused.onnx").toString(), options);
            tokenizer = reading.get();
        } catch (InterruptedException | ExecutionException e) {
            throw new IOException(e);
        }
    }

    public float[][] embed(List<String> texts) {
        int[][] ids = new int[texts.size()][];
        long[] lengthsAndPlaces = new long[ids.length];
        for (int place = 0; place < ids.length; place++) {
            ids[place] = tokenizer.ids(texts.get(place));
            lengthsAndPlaces[place] = (long) ids[place].length << Integer.SIZE | place;
        }
        Arrays.sort(lengthsAndPlaces);
        float[][] vectors = new float[ids.length][];
        for (int end = ids.length; end > 0; ) {
            int longest = ids[(int) lengthsAndPlaces[end - 1]].length;
            int[] places = new int[Math.min(end, BATCH_TOKENS / longest)];
            for (int row = 0; row < places.length; row++) {
                places[row] = (int) lengthsAndPlaces[--end];
            }
            FloatBuffer states = run(ids, places, longest);
            int width = states.limit() / places.length / longest;
            for (int row = 0; row < places.length; row++) {
                vectors[places[row]] = direction(states.array(), row * longest, ids[places[row]].length, width);
            }
        }
        return vectors;
    }

    void close() {
        try {
            session.close();
        } catch (OrtException e) {
            throw new IllegalStateException(e);
        }
    }

    private FloatBuffer run(int[][] ids, int[] places, int length) {
        long[] padded = new long[places.length * length];
        long[] mask = new long[padded.length];
        for (int row = 0; row < places.length; row++) {
            for (int i = 0; i < ids[places[row]].length; i++) {
                padded[row * length + i] = ids[places[row]][i];
                mask[row * length + i] = 1;
            }
        }
        try (OnnxTensor tokens = tensor(padded, length);
                OnnxTensor real = tensor(mask, length);
                OnnxTensor types = tensor(new long[padded.length], length);
                OrtSession.Result result =
                        session.run(Map.of("input_ids", tokens, "attention_mask", real, "token_type_ids", types))) {
            return ((OnnxTensor) result.get(0)).getFloatBuffer();
        } catch (OrtException e) {
            throw new IllegalStateException(e);
        }
    }

    private OnnxTensor tensor(long[] values, int length) throws OrtException {
        return OnnxTensor.createTensor(
                environment, LongBuffer.wrap(values), new long[] {values.length / length, length});
    }

    /** Returns the sum of some rows at length one, which is also their mean at length one. */
    private static float[] direction(float[] states, int firstRow, int rows, int width) {
        float[] sum = new float[width];
        for (int row = firstRow; row < firstRow + rows; row++) {
            for (int i = 0; i < width; i++) {
                sum[i] += states[row * width + i];
            }
        }
        double squares = 0;
        for (float value : sum) {
            squares += value * value;
        }
        float length = (float) Math.sqrt(squares);
        for (int i = 0; i < width; i++) {
            sum[i] /= length;
        }
        return sum;
    }
}
