package dev.weft.benchmarks.work;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The rows of {@link RowGroup#CONTROL}. */
final class ControlRows {
    private static final double TARGET = 0.9;
    private static final double WITHIN_TWICE = 0.5;
    private static final int STEPS = 100;
    private static final int WIDTH = 256;
    private static final int WORDS = 10_000;
    private static final int BAGS = 16;
    private static final int WORDS_IN_A_CALL = 160;
    private static final int DIFFERENT_CALLS = 64;

    private ControlRows() {}

    static List<BenchmarkRow> all() {
        return List.of(
                lstm(1),
                lstm(32),
                row("silero-vad", "Silero VAD, one chunk of 32 ms", TARGET, ControlRows::voiceChunk),
                detection("ssdlite", "SSDlite, choosing among 27,000 boxes"),
                detection("ssdlite-sparse", "SSDlite, choosing among 3,000 boxes"),
                row("mel-front-end", "a mel front end, 30 s of sound", TARGET, ControlRows::sound),
                row("embedding-bag", "EmbeddingBag, 16 bags with new offsets", WITHIN_TWICE, ControlRows::bags));
    }

    private static BenchmarkRow row(String id, String title, double target, Supplier<Problem> problem) {
        return new BenchmarkRow(id, RowGroup.CONTROL, title, target, 0, problem);
    }

    private static BenchmarkRow lstm(int batch) {
        return row(
                "lstm-" + batch,
                "LSTM of width 256, 100 steps, batch " + batch,
                TARGET,
                () -> new ModelProblem(
                        "lstm", Map.of("steps", new RandomArrays().uniform(DType.F32, 1, STEPS, batch, WIDTH))));
    }

    /** A chunk of 512 samples comes after the last 64 of the one before. */
    private static Problem voiceChunk() {
        RandomArrays random = new RandomArrays();
        return new ModelProblem(
                "silero-vad",
                Map.of(
                        "input", random.uniform(DType.F32, 0.5, 1, 64 + 512),
                        "state", random.uniform(DType.F32, 0.5, 2, 1, 128),
                        "sr", NdArray.scalar(16_000L)));
    }

    private static Problem sound() {
        return new ModelProblem(
                "mel-front-end", Map.of("sound", new RandomArrays().uniform(DType.F32, 0.5, 1, 480_000)));
    }

    private static BenchmarkRow detection(String model, String title) {
        return row(model, title, TARGET, () -> images(model));
    }

    private static Problem images(String model) {
        RandomArrays random = new RandomArrays();
        List<Map<String, NdArray>> calls = Stream.generate(() -> random.uniform(DType.F32, 0.5, 3, 320, 320))
                .limit(4)
                .map(image -> Map.of("image", brightened(image)))
                .toList();
        return new ChangingProblem(model, calls, "scores");
    }

    private static NdArray brightened(NdArray image) {
        float[] pixels = image.toFloatArray();
        for (int i = 0; i < pixels.length; i++) {
            pixels[i] += 0.5f;
        }
        return NdArray.of(pixels, image.shape());
    }

    private static Problem bags() {
        RandomArrays random = new RandomArrays();
        List<Map<String, NdArray>> calls = new ArrayList<>();
        while (calls.size() < DIFFERENT_CALLS) {
            long[] offsets = random.integers(DType.I64, WORDS_IN_A_CALL, BAGS).toLongArray();
            offsets[0] = 0;
            Arrays.sort(offsets);
            calls.add(Map.of(
                    "indices",
                    random.integers(DType.I64, WORDS, WORDS_IN_A_CALL),
                    "offsets",
                    NdArray.of(offsets, BAGS)));
        }
        return new ChangingProblem("embedding-bag", calls, "sums");
    }
}
