package dev.weft.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.AttentionOptions;
import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.conformance.random.GraphTrial;
import dev.weft.conformance.random.Values;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.kernel.Kernel;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The attention kernel, over more keys than one block of them holds. */
public abstract class AttentionConformance extends Conformance {
    private static final int QUERIES = 13;
    private static final int KEYS = 401;

    private final Graph graph = new Graph();
    private final Map<String, NdArray> inputs = new HashMap<>();
    private final SplittableRandom random = new SplittableRandom(seed());

    @Test
    void causalRowsSkipLaterKeys() {
        Tensor x = input("x", DType.F32, KEYS, 5);
        assertOneKernel(x.attention(x.neg(), x, AttentionOptions.defaults().causal()));
    }

    /** The keys come in whole vectors, and the queries stop seeing them in the middle of one. */
    @Test
    void causalRowsSeeAllTheirKeysWhenThoseAreComputedAlongTheSequence() {
        inputs.put("x", Values.ORDINARY.draw(random, DType.F32, 2, 8, 64));
        Tensor x = graph.input("x", DType.F32, 2, 8, 64).neg().transpose(1, 2);
        assertOneKernel(input("q", DType.F32, QUERIES, 8)
                .attention(x, x, AttentionOptions.defaults().causal()));
    }

    @Test
    void rowsWhoseFirstBlockOrWholeLengthIsMasked() {
        boolean[] visible = new boolean[QUERIES * KEYS];
        for (int i = KEYS; i < visible.length; i++) {
            visible[i] = i % KEYS >= 33 * (i / KEYS);
        }
        inputs.put("mask", NdArray.of(visible, QUERIES, KEYS));
        AttentionOptions masked = AttentionOptions.defaults().mask(graph.input("mask", DType.BOOL, QUERIES, KEYS));
        assertOneKernel(input("q", DType.F64, QUERIES, 8)
                .attention(input("k", DType.F64, KEYS, 8), input("v", DType.F64, KEYS, 19), masked));
    }

    @Test
    void spelledOutAttentionIsRecognisedAndKeepsItsNaN() {
        float[] bias = new float[QUERIES];
        bias[2] = Float.NEGATIVE_INFINITY;
        inputs.put("bias", NdArray.of(bias, QUERIES, 1));
        Tensor scores = input("q", DType.F32, QUERIES, 32)
                .matmul(input("k", DType.F32, KEYS, 32).transpose(1, 2));
        Tensor weights = scores.div(Math.sqrt(32))
                .add(graph.input("bias", DType.F32, Shape.of(scores.dim(1), Dim.of(1))))
                .softmax(-1);
        assertOneKernel(weights.matmul(input("v", DType.F32, KEYS, 32)).transpose(0, 1));
    }

    @Test
    void anOffsetAndAWindowMoveWithAnInput() {
        inputs.put("offset", NdArray.scalar(KEYS - 60L));
        AttentionOptions recent = AttentionOptions.defaults()
                .causal(graph.input("offset", DType.I64))
                .window(100);
        assertOneKernel(input("q", DType.F32, 70, 8)
                .attention(input("k", DType.F32, KEYS, 8), input("v", DType.F32, KEYS, 5), recent));
    }

    @ParameterizedTest
    @CsvSource({"1, 256, F32", "3, 24, F16", "31, 9, F64"})
    void groupedHeadsSeeRangesThatAreEmptyOrPassTheKeys(int queries, int width, DType type) {
        inputs.put("q", Values.ORDINARY.draw(random, type, 6, queries, width));
        inputs.put("first", NdArray.of(random.longs(queries, -40, KEYS).toArray(), queries));
        inputs.put("end", NdArray.of(random.ints(6L * queries, 0, KEYS + 200).toArray(), 6, queries));
        inputs.put("bias", Values.ORDINARY.draw(random, type, 6, 1, KEYS));
        Tensor keys = input("k", type, KEYS, width);
        AttentionOptions ranges = AttentionOptions.defaults()
                .keyRange(graph.input("first", DType.I64, queries), graph.input("end", DType.I32, 6, queries))
                .mask(graph.input("bias", type, 6, 1, KEYS));
        assertOneKernel(
                graph.input("q", type, 6, queries, width).attention(keys, input("v", type, KEYS, width), ranges));
    }

    /** Among the long texts, one crosses from a block of keys to the next. The short ones have their keys read in place. */
    @ParameterizedTest
    @CsvSource({"7 1 33 300 16 44", "3 9 1 5"})
    void textsThatLieEndToEndSeeOnlyThemselves(String lengths) {
        int[] sizes = Stream.of(lengths.split(" ")).mapToInt(Integer::parseInt).toArray();
        int tokens = IntStream.of(sizes).sum();
        int[] firsts = new int[tokens];
        int[] ends = new int[tokens];
        int start = 0;
        for (int size : sizes) {
            Arrays.fill(firsts, start, start + size, start);
            Arrays.fill(ends, start, start + size, start + size);
            start += size;
        }
        inputs.put("first", NdArray.of(firsts, tokens));
        inputs.put("end", NdArray.of(ends, tokens));
        AttentionOptions own = AttentionOptions.defaults()
                .keyRange(graph.input("first", DType.I32, tokens), graph.input("end", DType.I32, tokens));
        Tensor x = input("x", DType.F32, tokens, 32);
        assertOneKernel(x.attention(x, x, own));
    }

    private Tensor input(String name, DType type, int length, int width) {
        inputs.put(name, Values.ORDINARY.draw(random, type, 2, length, width));
        return graph.input(name, type, Shape.of(Dim.of(2), Dim.dynamic("length" + length), Dim.of(width)));
    }

    private void assertOneKernel(Tensor y) {
        graph.output("y", y);
        ObservedBackend observed = new ObservedBackend(device().backend());
        assertThat(GraphTrial.of((IrGraph) graph.source(), inputs).failureOn(Device.of(observed)))
                .isEmpty();
        assertThat(observed.launched()).containsExactly(Kernel.Shape.ATTENTION);
    }
}
