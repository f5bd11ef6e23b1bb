package dev.weft.conformance;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.AttentionOptions;
import dev.weft.CacheLayout;
import dev.weft.Graph;
import dev.weft.KeyValueCache;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import dev.weft.shape.Unnamed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Attention through a key-value cache, against sums in f64 over the tokens so far. */
public abstract class CacheConformance extends Conformance {
    private static final int NO_WINDOW = Integer.MAX_VALUE;

    private final SplittableRandom random = new SplittableRandom(seed());

    /** One layer of attention, whose positions the graph computes from the first. */
    private final class Decoder {
        final CacheLayout layout;
        final Program program;
        final int heads;
        final int keyHeads;
        final int width;
        final int window;

        Decoder(DType cached, int heads, int keyHeads, int width, int window) {
            this.layout = CacheLayout.of(cached, 1, keyHeads, width);
            this.heads = heads;
            this.keyHeads = keyHeads;
            this.width = width;
            this.window = window;
            Graph g = new Graph();
            Dim<Unnamed> tokens = Dim.dynamic("tokens");
            Tensor rows = g.input("rows", F32, Shape.of(tokens, Dim.of(heads + 2L * keyHeads), Dim.of(width)))
                    .transpose(0, 1);
            Tensor mixed = layout.attend(
                    0,
                    rows.slice(0, 0, heads),
                    rows.slice(0, heads, heads + keyHeads),
                    rows.slice(0, heads + keyHeads, heads + 2L * keyHeads),
                    g.arange(tokens).untyped().add(g.input("start", I64).untyped()),
                    AttentionOptions.defaults().window(window));
            g.output("y", mixed.transpose(0, 1));
            this.program = g.compile(device());
        }

        /** Returns tokens whose numbers every type of cache holds exactly. */
        float[][] draw(int count) {
            float[][] tokens = new float[count][(heads + 2 * keyHeads) * width];
            for (float[] token : tokens) {
                for (int i = 0; i < token.length; i++) {
                    token[i] = random.nextInt(-127, 128) / 64f;
                }
            }
            return tokens;
        }

        Map<String, NdArray> inputs(long start, float[][] tokens) {
            int length = tokens[0].length;
            float[] rows = new float[tokens.length * length];
            for (int i = 0; i < tokens.length; i++) {
                System.arraycopy(tokens[i], 0, rows, i * length, length);
            }
            return Map.of(
                    "rows",
                    NdArray.of(rows, tokens.length, heads + 2L * keyHeads, width),
                    "start",
                    NdArray.scalar(start));
        }
    }

    private static final class Conversation {
        final Decoder decoder;
        final KeyValueCache cache;
        final List<float[]> history = new ArrayList<>();

        Conversation(Decoder decoder, KeyValueCache cache) {
            this.decoder = decoder;
            this.cache = cache;
        }

        Conversation(Decoder decoder) {
            this(decoder, decoder.layout.newCache());
        }

        double[] feed(float[][] tokens) {
            int start = history.size();
            cache.reserve(start + tokens.length);
            history.addAll(List.of(tokens));
            return Objects.requireNonNull(decoder.program
                            .with(cache)
                            .run(decoder.inputs(start, tokens))
                            .get("y"))
                    .toDoubleArray();
        }

        void feedAndCheck(float[][] tokens) {
            int start = history.size();
            double[] actual = feed(tokens);
            double[] expected = IntStream.range(0, tokens.length * decoder.heads)
                    .mapToObj(row -> expected(start + row / decoder.heads, row % decoder.heads))
                    .flatMapToDouble(Arrays::stream)
                    .toArray();
            assertThat(actual).containsExactly(expected, within(2e-5));
        }

        void rewind(int length) {
            history.subList(length, history.size()).clear();
        }

        private double[] expected(int position, int head) {
            int width = decoder.width;
            int keyAt = (decoder.heads + head / (decoder.heads / decoder.keyHeads)) * width;
            double[] sums = new double[width];
            double total = 0;
            for (float[] token : history.subList(Math.max(0, position - (decoder.window - 1)), position + 1)) {
                double score = 0;
                for (int i = 0; i < width; i++) {
                    score += (double) history.get(position)[head * width + i] * token[keyAt + i];
                }
                double weight = Math.exp(score / Math.sqrt(width));
                total += weight;
                for (int i = 0; i < width; i++) {
                    sums[i] += weight * token[keyAt + decoder.keyHeads * width + i];
                }
            }
            double divisor = total;
            return Arrays.stream(sums).map(sum -> sum / divisor).toArray();
        }
    }

    @ParameterizedTest
    @CsvSource({"F16, 4, 1, 32, 2147483647", "F32, 2, 2, 10, 2147483647", "BF16, 6, 2, 16, 70", "F16, 2, 1, 256, 40"})
    void chunksAndStepsSeeEarlierTokensAsTheCacheGrows(DType cached, int heads, int keyHeads, int width, int window) {
        Decoder decoder = new Decoder(cached, heads, keyHeads, width, window);
        Conversation conversation = new Conversation(decoder);
        int[] lengths = width > 32 ? new int[] {1, 62, 1, 2} : new int[] {1, 61, 1, 1, 2, 317, 1, 1, 1, 30, 1};
        for (int length : lengths) {
            conversation.feedAndCheck(decoder.draw(length));
        }
        assertThat(decoder.program.statistics().compilations()).isEqualTo(1);
        assertThat(conversation.cache.bytes())
                .isLessThanOrEqualTo((conversation.history.size() + 320) * decoder.layout.bytesPerToken());
    }

    @Test
    void aRewoundCacheForgetsWhatFollowedEvenIfThatIsNaN() {
        Decoder decoder = new Decoder(DType.F16, 4, 1, 32, NO_WINDOW);
        Conversation conversation = new Conversation(decoder);
        conversation.feed(decoder.draw(5));
        float[][] broken = decoder.draw(40);
        Arrays.stream(broken).forEach(token -> Arrays.fill(token, Float.NaN));
        assertThat(conversation.feed(broken)[0]).isNaN();
        conversation.rewind(5);
        conversation.feedAndCheck(decoder.draw(1));
        conversation.feedAndCheck(decoder.draw(9));
    }

    @Test
    void anInfiniteValueInTheCacheStaysInfinite() {
        Decoder decoder = new Decoder(DType.F16, 4, 1, 32, NO_WINDOW);
        Conversation conversation = new Conversation(decoder);
        float[][] tokens = decoder.draw(5);
        tokens[2][5 * 32 + 7] = -1e6f;
        conversation.feed(tokens);
        double[] mixed = conversation.feed(decoder.draw(1));
        assertThat(mixed[7]).isEqualTo(Double.NEGATIVE_INFINITY);
        assertThat(mixed[6]).isFinite();
    }

    @Test
    void conversationsAndCopiesKeepApartOnOneProgram() {
        Decoder decoder = new Decoder(DType.F16, 4, 1, 32, NO_WINDOW);
        Conversation first = new Conversation(decoder);
        first.feed(decoder.draw(60));
        Conversation fork = new Conversation(decoder, first.cache.copy());
        fork.history.addAll(first.history);
        Map<Conversation, float[][]> turns =
                Map.of(first, decoder.draw(8), fork, decoder.draw(8), new Conversation(decoder), decoder.draw(8));
        turns.entrySet().parallelStream()
                .forEach(turn -> Arrays.stream(turn.getValue())
                        .forEach(token -> turn.getKey().feedAndCheck(new float[][] {token})));
    }

    @ParameterizedTest
    @CsvSource({"63", "64", "1000", "-1"})
    void aPositionWithoutRoomIsRefusedAndSpoilsNothing(long position) {
        Decoder decoder = new Decoder(DType.F16, 4, 1, 32, NO_WINDOW);
        Conversation conversation = new Conversation(decoder);
        conversation.feed(decoder.draw((int) conversation.cache.capacity()));
        Program view = decoder.program.with(conversation.cache);
        assertThatThrownBy(() -> view.run(decoder.inputs(position, decoder.draw(1))))
                .isInstanceOf(BadRequestException.class)
                .hasMessageContaining("KeyValueCache.reserve");
        view.profile(decoder.inputs(3, decoder.draw(1)));
        conversation.feedAndCheck(decoder.draw(1));
    }

    @Test
    void aRunNeedsACacheOfItsOwnLayout() {
        Decoder decoder = new Decoder(DType.F16, 4, 1, 32, NO_WINDOW);
        Map<String, NdArray> inputs = decoder.inputs(0, decoder.draw(1));
        assertThatThrownBy(() -> decoder.program.run(inputs)).hasMessageContaining("program.with");
        Program mismatched =
                decoder.program.with(CacheLayout.of(DType.F16, 1, 1, 32).newCache());
        assertThatThrownBy(() -> mismatched.run(inputs)).hasMessageContaining("the cache is of another");
    }
}
