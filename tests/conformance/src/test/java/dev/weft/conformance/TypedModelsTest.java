package dev.weft.conformance;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I64;
import static dev.weft.shape.Axis.AXIS_1;
import static dev.weft.shape.Axis.AXIS_2;
import static dev.weft.shape.Axis.AXIS_3;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Along;
import dev.weft.ConvOptions;
import dev.weft.Graph;
import dev.weft.PoolOptions;
import dev.weft.Program;
import dev.weft.State;
import dev.weft.Tensor1;
import dev.weft.Tensor2;
import dev.weft.Tensor3;
import dev.weft.Tensor4;
import dev.weft.array.NdArray;
import dev.weft.shape.Dim;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Models written in the typed API alone, compiled for the CPU and held against plain loops. */
class TypedModelsTest {
    private interface Batch {}

    private interface Pixel {}

    private interface Label {}

    private interface Token {}

    private interface Model {}

    private interface Head {}

    private interface Width {}

    private interface Channel {}

    private interface Filter {}

    private static final int HEADS = 3;
    private static final int WIDTH = 8;
    private static final int MODEL = HEADS * WIDTH;

    private final SplittableRandom random = new SplittableRandom(1);
    private final Graph g = new Graph();
    private final Dim<Batch> batch = Dim.dynamic("batch");

    @Test
    void aClassifierGivesItsBestProbability() {
        Dim<Pixel> pixels = Dim.of(784);
        Dim<Label> labels = Dim.of(10);
        Tensor2<Batch, Pixel> x = g.input("x", F32, batch, pixels);
        Tensor2<Pixel, Label> w = g.input("w", F32, pixels, labels);
        Tensor2<Batch, Label> p = x.matmul(w).along(AXIS_1).softmax();
        Tensor1<Batch> best = p.along(AXIS_1).max();
        g.output("best", best);
        Program program = g.compile();

        float[] weights = floats(784 * 10);
        for (int rows : new int[] {32, 1, 7}) {
            float[] images = floats(rows * 784);
            float[] out = program.run(Map.of("x", NdArray.of(images, rows, 784), "w", NdArray.of(weights, 784, 10)))
                    .get("best")
                    .toFloatArray();
            assertThat(out).hasSize(rows);
            for (int row = 0; row < rows; row++) {
                double[] probabilities = softmax(times(row(images, row, 784), weights));
                assertThat((double) out[row])
                        .isCloseTo(Arrays.stream(probabilities).max().orElseThrow(), within(1e-5));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void multiHeadAttentionNeverLeavesTheTypedApi(boolean spelledOut) {
        Dim<Token> tokens = Dim.dynamic("tokens");
        Dim<Model> model = Dim.of("model", MODEL);
        Dim<Head> heads = Dim.of("heads", HEADS);
        Dim<Width> width = Dim.of("width", WIDTH);
        List<float[]> weights =
                Stream.generate(() -> floats(MODEL * MODEL)).limit(4).toList();
        IntFunction<Tensor2<Model, Model>> matrix =
                i -> g.constant(NdArray.of(weights.get(i), MODEL, MODEL), model, model);

        Tensor3<Batch, Token, Model> x = g.input("x", F32, batch, tokens, model);
        IntFunction<Tensor4<Batch, Head, Token, Width>> project =
                i -> x.matmul(matrix.apply(i)).splitLast(heads, width).swap(AXIS_1, AXIS_2);
        Tensor4<Batch, Head, Token, Width> q = project.apply(0);
        Tensor4<Batch, Head, Token, Width> k = project.apply(1);
        Tensor4<Batch, Head, Token, Width> v = project.apply(2);
        Tensor4<Batch, Head, Token, Width> mixed = spelledOut
                ? q.matmul(k.swap(AXIS_2, AXIS_3))
                        .div(Math.sqrt(WIDTH))
                        .along(AXIS_3)
                        .softmax()
                        .matmul(v)
                : q.attention(k, v);
        Tensor3<Batch, Token, Model> sum =
                x.add(mixed.swap(AXIS_1, AXIS_2).mergeLast(model).matmul(matrix.apply(3)));
        Along<Tensor3<Batch, Token, Model>, Tensor2<Batch, Token>> row = sum.along(AXIS_2);
        g.output(
                "y",
                sum.sub(row.expand(row.mean()))
                        .mul(row.expand(row.var().add(1e-5).rsqrt())));
        Program program = g.compile();

        for (int length : new int[] {1, 13}) {
            float[] input = floats(2 * length * MODEL);
            double[] expected = IntStream.range(0, 2 * length)
                    .mapToObj(token -> attentionBlock(input, token, length, weights))
                    .flatMapToDouble(Arrays::stream)
                    .toArray();
            assertThat(program.run(Map.of("x", NdArray.of(input, 2, length, MODEL)))
                            .get("y")
                            .toDoubleArray())
                    .containsExactly(expected, within(1e-4));
        }
    }

    @Test
    void aConvolutionalBlockNeverLeavesTheTypedApi() {
        Dim<Channel> channel = Dim.of(1);
        Dim<Filter> filters = Dim.of(2);
        Dim<Pixel> side = Dim.of(6);
        float[] image = floats(36);
        float[] taps = floats(18);
        float[] bias = floats(2);
        Tensor4<Batch, Filter, Pixel, Pixel> y = g.input("x", F32, batch, channel, side, side)
                .conv(
                        g.constant(NdArray.of(taps, 2, 1, 3, 3), filters, channel, Dim.of(3), Dim.of(3)),
                        g.constant(NdArray.of(bias, 2), filters),
                        ConvOptions.defaults())
                .relu()
                .maxPool(PoolOptions.window(2));
        g.output("y", y);

        double[] expected = new double[8];
        for (int output = 0; output < 32; output++) {
            int filter = output / 16;
            int top = output / 4 % 4;
            int left = output % 4;
            double sum = bias[filter];
            for (int tap = 0; tap < 9; tap++) {
                sum += image[(top + tap / 3) * 6 + left + tap % 3] * taps[filter * 9 + tap];
            }
            int pooled = filter * 4 + top / 2 * 2 + left / 2;
            expected[pooled] = Math.max(expected[pooled], sum);
        }
        assertThat(g.compile()
                        .run(Map.of("x", NdArray.of(image, 1, 1, 6, 6)))
                        .get("y")
                        .toDoubleArray())
                .containsExactly(expected, within(1e-6));
    }

    @Test
    void aCalledGraphBringsItsAssignments() {
        Dim<Label> labels = Dim.of(2);
        State<Tensor1<Label>> total = State.of("total", NdArray.of(new long[] {1, 2}, 2), labels);
        Graph step = new Graph();
        step.assign(total, step.read(total).add(step.input("amount", I64)));
        g.call(step, Map.of("amount", g.scalar(I64, 10)));
        g.output("before", g.read(total));
        Program program = g.compile();

        assertThat(program.run(Map.of()).get("before").toLongArray()).containsExactly(1, 2);
        assertThat(program.run(Map.of()).get("before").toLongArray()).containsExactly(11, 12);
        assertThat(total.snapshot().toLongArray()).containsExactly(21, 22);
    }

    /** Returns one token's result: attention over its sequence, a residual connection and a layer norm. */
    private static double[] attentionBlock(float[] input, int token, int length, List<float[]> weights) {
        int first = token - token % length;
        double[] own = row(input, token, MODEL);
        double[] query = times(own, weights.get(0));
        double[] mixed = new double[MODEL];
        for (int head = 0; head < HEADS; head++) {
            double[] scores = new double[length];
            for (int other = 0; other < length; other++) {
                double[] key = times(row(input, first + other, MODEL), weights.get(1));
                for (int i = head * WIDTH; i < (head + 1) * WIDTH; i++) {
                    scores[other] += query[i] * key[i] / Math.sqrt(WIDTH);
                }
            }
            double[] shares = softmax(scores);
            for (int other = 0; other < length; other++) {
                double[] value = times(row(input, first + other, MODEL), weights.get(2));
                for (int i = head * WIDTH; i < (head + 1) * WIDTH; i++) {
                    mixed[i] += shares[other] * value[i];
                }
            }
        }
        double[] sum = times(mixed, weights.get(3));
        Arrays.setAll(sum, i -> sum[i] + own[i]);
        double mean = Arrays.stream(sum).sum() / MODEL;
        double variance =
                Arrays.stream(sum).map(value -> (value - mean) * (value - mean)).sum() / MODEL;
        return Arrays.stream(sum)
                .map(value -> (value - mean) / Math.sqrt(variance + 1e-5))
                .toArray();
    }

    private static double[] row(float[] matrix, int row, int columns) {
        return IntStream.range(0, columns)
                .mapToDouble(column -> matrix[row * columns + column])
                .toArray();
    }

    private static double[] times(double[] vector, float[] matrix) {
        double[] product = new double[matrix.length / vector.length];
        for (int i = 0; i < matrix.length; i++) {
            product[i % product.length] += vector[i / product.length] * matrix[i];
        }
        return product;
    }

    private static double[] softmax(double[] scores) {
        double total = Arrays.stream(scores).map(Math::exp).sum();
        return Arrays.stream(scores).map(score -> Math.exp(score) / total).toArray();
    }

    private float[] floats(int count) {
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = random.nextFloat(-0.5f, 0.5f);
        }
        return values;
    }
}
