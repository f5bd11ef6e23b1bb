package dev.weft.samples.gpt;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.nn.Initializer;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GeneratorTest {
    private static final int VOCABULARY = 11;

    @Test
    void theCacheGivesWhatTheWholeSequenceGives() {
        Gpt model = new Gpt(VOCABULARY, Initializer.seeded(2));
        int[] tokens = new Random(3).ints(Gpt.CONTEXT * 3 / 2, 0, VOCABULARY).toArray();
        Graph g = new Graph();
        g.output("logits", model.logits(g.input("ids", I32, 1, Gpt.CONTEXT), F32));
        Program whole = g.compile();
        float[] early = logits(whole, tokens, 0);
        float[] late = logits(whole, tokens, Gpt.CONTEXT / 2);

        try (Generator generator = new Generator(model, 0, Device.cpu(), 0)) {
            for (int i = 0; i < tokens.length; i++) {
                int from = VOCABULARY * (i < Gpt.CONTEXT ? i : i - Gpt.CONTEXT / 2);
                float[] expected = Arrays.copyOfRange(i < Gpt.CONTEXT ? early : late, from, from + VOCABULARY);
                Generator.Prediction prediction = generator.feed(tokens[i]);
                float[] logits = prediction.logits().toFloatArray();
                assertThat(logits).containsExactly(expected, within(1e-4f));
                assertThat(IntStream.range(0, VOCABULARY))
                        .allMatch(other -> logits[other] <= logits[prediction.token()]);
            }
        }
    }

    @Test
    void theVocabularyCountsCharactersAndRefusesNewOnes() {
        Vocabulary vocabulary = new Vocabulary("b🧵ab");
        assertThat(vocabulary.encode("a🧵")).containsExactly(0, 2);
        assertThat(vocabulary.decode(2)).isEqualTo("🧵");
        assertThatThrownBy(() -> vocabulary.encode("c"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("U+0063");
    }

    private static float[] logits(Program whole, int[] tokens, int first) {
        NdArray ids = NdArray.of(Arrays.copyOfRange(tokens, first, first + Gpt.CONTEXT), 1, Gpt.CONTEXT);
        return whole.run(Map.of("ids", ids)).get("logits").toFloatArray();
    }
}
