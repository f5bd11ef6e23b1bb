package dev.weft.text.internal.generation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokenSamplerTest {
    private static final double[] PROBABILITIES = {0.05, 0.4, 0, 0.1, 0.25, 0.2};
    private static final int DRAWS = 20_000;

    @ParameterizedTest
    @CsvSource({
        "1, 0, 1, 0, 5 40 0 10 25 20",
        "0.5, 0, 1, 0, 25 1600 0 100 625 400",
        "1, 2, 1, 0, 0 40 0 0 25 0",
        "1, 0, 0.7, 0, 0 40 0 0 25 20",
        "1, 0, 0, 0, 0 1 0 0 0 0",
        // Top-p counts among what top-k has left.
        "1, 3, 0.7, 0, 0 40 0 0 25 0",
        "1, 0, 1, 0.2, 0 40 0 10 25 20",
        "0, 0, 1, 0, 0 1 0 0 0 0"
    })
    void tokensComeAsOftenAsTheRulesSay(double temperature, int topK, double topP, double minP, String odds) {
        var sampler = new TokenSampler(
                new SamplingRules(temperature, topK, topP, minP, 1, 0, 0), new int[0], new SplittableRandom(1));
        float[] logits = new float[PROBABILITIES.length];
        IntStream.range(0, logits.length).forEach(id -> logits[id] = (float) Math.log(PROBABILITIES[id]) + 3);
        int[] counts = new int[logits.length];
        for (int draw = 0; draw < DRAWS; draw++) {
            counts[sampler.choose(logits)]++;
        }
        int[] weights = Pattern.compile(" ")
                .splitAsStream(odds)
                .mapToInt(Integer::parseInt)
                .toArray();
        for (int id = 0; id < counts.length; id++) {
            double expected =
                    (double) DRAWS * weights[id] / Arrays.stream(weights).sum();
            assertThat((double) counts[id]).isCloseTo(expected, within(4 * Math.sqrt(expected)));
        }
    }

    @Test
    void topKKeepsExactlyTheLikeliestOfMany() {
        Random random = new Random(2);
        float[] logits = new float[1000];
        IntStream.range(0, logits.length).forEach(id -> logits[id] = random.nextFloat());
        var sampler = new TokenSampler(new SamplingRules(1, 20, 1, 0, 1, 0, 0), new int[0], new SplittableRandom(1));
        Stream<Integer> byLogit =
                IntStream.range(0, logits.length).boxed().sorted(Comparator.comparing(id -> -logits[id]));
        assertThat(Stream.generate(() -> sampler.choose(logits)).limit(400).collect(Collectors.toSet()))
                .containsExactlyInAnyOrderElementsOf(byLogit.limit(20).toList());
    }

    @Test
    void onlyTheRepetitionPenaltyCountsThePrompt() {
        assertThat(greedy(new SamplingRules(0, 0, 1, 0, 2, 0, 0), 4, 3, 1)).containsExactly(1, 0, 0, 0);
        assertThat(greedy(new SamplingRules(0, 0, 1, 0, 2, 0, 0), -1, -1.5f, -1.8f))
                .containsExactly(1, 2, 0, 0);
        assertThat(greedy(new SamplingRules(0, 0, 1, 0, 1, 2, 0), 4, 3, 1)).containsExactly(0, 1, 0, 0);
        assertThat(greedy(new SamplingRules(0, 0, 1, 0, 1, 0, 0.6), 4, 3, 1)).containsExactly(0, 0, 1, 0);
    }

    @Test
    void logitsThatAreNotNumbersGiveNoToken() {
        assertThatThrownBy(() -> TokenSampler.likeliest(new float[] {1, Float.NaN, 2}))
                .hasMessageContaining("NaN");
    }

    private static int[] greedy(SamplingRules rules, float... logits) {
        var sampler = new TokenSampler(rules, new int[] {0}, new SplittableRandom(1));
        return IntStream.generate(() -> sampler.choose(logits.clone())).limit(4).toArray();
    }
}
