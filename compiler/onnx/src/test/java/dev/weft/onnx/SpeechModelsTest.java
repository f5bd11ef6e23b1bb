package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Program;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.io.Npz;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Published speech models, with their real weights, do their jobs and agree with ONNX Runtime. */
@EnabledIfEnvironmentVariable(
        named = "WEFT_SPEECH",
        matches = ".+",
        disabledReason = "WEFT_SPEECH must name a folder that tests/fixtures/speech_models.py has filled")
class SpeechModelsTest {
    private static final int CHUNK = 512;
    private static final int OVERLAP = 64;

    /** Whisper's tokens for the start, the language, the task and the absence of times. */
    private static final int PROMPT = 4;

    private final Path folder = Path.of(System.getenv("WEFT_SPEECH"));

    @Test
    void sileroTellsSpeechFromSilence() throws Exception {
        float[] sound = clip("sound").toFloatArray();
        List<Double> chances = new ArrayList<>();
        Path model = folder.resolve("silero.onnx");
        try (Program program = Onnx.load(model).compile();
                Oracle oracle = new Oracle(model)) {
            NdArray state = NdArray.zeros(DType.F32, 2, 1, 128);
            for (int start = 0; start + OVERLAP + CHUNK <= sound.length; start += CHUNK) {
                NdArray chunk =
                        NdArray.of(Arrays.copyOfRange(sound, start, start + OVERLAP + CHUNK), 1, OVERLAP + CHUNK);
                Map<String, NdArray> inputs = Map.of("input", chunk, "state", state, "sr", NdArray.scalar(16_000L));
                Map<String, NdArray> outputs = program.run(inputs);
                oracle.assertAgrees(inputs, outputs, 1e-4);
                chances.add(outputs.get("output").getDouble(0));
                state = outputs.get("stateN");
            }
        }
        assertThat(chances.subList(0, 12)).allMatch(chance -> chance < 0.1);
        assertThat(chances.subList(20, 60)).allMatch(chance -> chance > 0.5);
    }

    @Test
    void piperSpeaksAtAnyPaceFromOneCompilation() throws Exception {
        long[] phonemes = clip("phonemes").toLongArray();
        Path model = folder.resolve("piper.onnx");
        try (Program program = Onnx.load(model).compile();
                Oracle oracle = new Oracle(model)) {
            for (int count : new int[] {phonemes.length, 22, 3}) {
                Map<String, NdArray> inputs = Map.of(
                        "input", NdArray.of(Arrays.copyOf(phonemes, count), 1, count),
                        "input_lengths", NdArray.of(new long[] {count}, 1),
                        "scales", NdArray.of(new float[] {0, count == 22 ? 1.3f : 1, 0}, 3));
                oracle.assertAgrees(inputs, program.run(inputs), 1e-3);
            }
            assertThat(program.statistics().compilations()).isOne();
        }
    }

    @Test
    void whisperTranscribesTheClip() throws Exception {
        long[] sentence = clip("tokens").toLongArray();
        Path model = folder.resolve("whisper/decoder_model_merged.onnx");
        try (Program decoder = Onnx.load(model).compile();
                Oracle oracle = new Oracle(model)) {
            Map<String, NdArray> inputs = new HashMap<>();
            decoder.inputs().keySet().forEach(name -> inputs.put(name, NdArray.zeros(DType.F32, 1, 6, 0, 64)));
            inputs.put("encoder_hidden_states", encoded());
            inputs.put("input_ids", NdArray.of(Arrays.copyOf(sentence, PROMPT), 1, PROMPT));
            for (int position = PROMPT; position < sentence.length; position++) {
                boolean cached = position > PROMPT;
                inputs.put("use_cache_branch", NdArray.scalar(cached).reshape(1));
                Map<String, NdArray> outputs = decoder.run(inputs);
                oracle.assertAgrees(inputs, outputs, 1e-4);
                long token = likeliestNext(outputs.get("logits"));
                assertThat(token).as("token %d", position).isEqualTo(sentence[position]);
                inputs.put("input_ids", NdArray.of(new long[] {token}, 1, 1));
                outputs.forEach((name, array) -> {
                    if (name.startsWith("present") && !(cached && name.contains("encoder"))) {
                        inputs.put(name.replace("present", "past_key_values"), array);
                    }
                });
            }
            // Until its first step, the cache disagrees with the encoder's output on a dimension's name.
            assertThat(decoder.statistics().compilations()).isLessThanOrEqualTo(2);
        }
    }

    private NdArray encoded() throws Exception {
        Path model = folder.resolve("whisper/encoder_model.onnx");
        try (Program encoder = Onnx.load(model).compile();
                Oracle oracle = new Oracle(model)) {
            Map<String, NdArray> inputs = Map.of("input_features", clip("features"));
            Map<String, NdArray> outputs = encoder.run(inputs);
            oracle.assertAgrees(inputs, outputs, 1e-4);
            return outputs.get("last_hidden_state");
        }
    }

    private static long likeliestNext(NdArray logits) {
        int words = (int) logits.dim(2);
        int lastRow = (int) logits.size() - words;
        return IntStream.range(0, words)
                .boxed()
                .max(Comparator.comparing(word -> logits.getDouble(lastRow + word)))
                .orElseThrow();
    }

    private NdArray clip(String name) throws IOException {
        return Npz.read(folder.resolve("clip.npz")).get(name);
    }
}
