package dev.weft.conformance;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I64;
import static dev.weft.shape.Axis.AXIS_0;
import static dev.weft.shape.Axis.AXIS_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ConvOptions;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Side;
import dev.weft.State;
import dev.weft.Tensor1;
import dev.weft.Tensor2;
import dev.weft.TensorSpec;
import dev.weft.array.NdArray;
import dev.weft.nn.Conv;
import dev.weft.nn.Embedding;
import dev.weft.nn.Initializer;
import dev.weft.nn.Linear;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The shapes that dimensions, typed layers, states and programs report. */
class SignaturesTest {
    private final Graph g = new Graph();
    private final Dim<Object> n = Dim.dynamic("n");
    private final Dim<Object> two = Dim.of(2);
    private final Dim<Object> three = Dim.of(3);
    private final Dim<Object> seven = Dim.of(7);

    @Test
    void dimensionsFollowIntegerArithmetic() {
        Stream<Dim<?>> byDimension = Stream.of(
                seven.plus(two),
                seven.minus(two),
                seven.times(two),
                seven.floorDiv(two),
                seven.mod(two),
                seven.min(two),
                seven.max(two));
        Stream<Dim<?>> byNumber = Stream.of(
                seven.plus(2),
                seven.minus(2),
                seven.times(2),
                seven.floorDiv(2),
                seven.mod(2),
                seven.min(2),
                seven.max(2));

        assertThat(byDimension.mapToLong(Dim::length)).containsExactly(9L, 5L, 14L, 3L, 1L, 2L, 7L);
        assertThat(byNumber.mapToLong(Dim::length)).containsExactly(9L, 5L, 14L, 3L, 1L, 2L, 7L);
    }

    @Test
    void aProgramDescribesItsInputsAndOutputs() {
        g.output("flat", g.input("x", F32, n, three).untyped().flatten());

        try (Program program = g.compile()) {
            TensorSpec x = program.inputs().get("x");
            assertThat(x.name()).isEqualTo("x");
            assertThat(x.isKnown()).isTrue();
            assertThat(x.dtype()).isEqualTo(F32);
            assertThat(x.shape()).containsExactly(-1, 3);
            assertThat(x.dimensions()).containsExactly("n", "3");
            assertThat(program.outputs().get("flat").dimensions()).containsExactly("3*n");
        }
    }

    @Test
    void typedLayersKeepTheOtherAxes() {
        Initializer init = Initializer.seeded(0);
        Linear<Object, Object> linear = new Linear<>(three, two, init);
        Conv<Object, Object> line = new Conv<>(3, 2, Shape.of(3), ConvOptions.defaults(), init);
        Conv<Object, Object> volume = new Conv<>(3, 2, Shape.of(3, 2, 1), ConvOptions.defaults(), init);

        assertThat(linear.forward(g.input("a", F32, three)).shape()).hasToString("[2]");
        assertThat(linear.forward(g.input("b", F32, n, three)).shape()).hasToString("[n, 2]");
        assertThat(linear.forward(g.input("c", F32, n, seven, three)).shape()).hasToString("[n, 7, 2]");
        assertThat(linear.forward(g.input("d", F32, n, seven, three, three)).shape())
                .hasToString("[n, 7, 3, 2]");
        assertThat(line.forward(g.input("e", F32, n, three, seven)).shape()).hasToString("[n, 2, 5]");
        assertThat(volume.forward(g.input("f", F32, n, three, seven, seven, seven))
                        .shape())
                .hasToString("[n, 2, 5, 6, 7]");
        assertThat(new Embedding<>(7, two, init).forward(g.input("ids", I64, n)).shape())
                .hasToString("[n, 2]");
    }

    @Test
    void typedSelectionsKeepTheOtherAxesAndShareALengthForEachMask() {
        Tensor2<Object, Object> x = g.input("x", F32, n, seven);
        Tensor1<Object> mask = x.along(AXIS_1).norm().gt(1);

        assertThat(x.along(AXIS_1).topK(2).indices().shape()).hasToString("[n, 2]");
        assertThat(x.along(AXIS_1).rfft().shape()).hasToString("[n, 4]");
        assertThat(g.input("edges", F32, three).searchSorted(x).shape()).hasToString("[n, 7]");
        assertThat(x.searchSorted(g.input("rows", F32, n, two), Side.RIGHT).shape())
                .hasToString("[n, 2]");
        assertThat(x.unique().inverse().shape()).hasToString("[n, 7]");
        assertThat(x.compress(AXIS_0, mask).shape().sizes())
                .containsExactly(mask.nonZero().dim(AXIS_1).size(), seven.size());
    }

    @Test
    void aTypedStateIsReadWithItsDimensions() {
        assertThat(g.read(State.scalar("a", NdArray.scalar(1f))).shape()).hasToString("[]");
        assertThat(g.read(State.of("b", NdArray.zeros(F32, 2, 3), two, three)).shape())
                .hasToString("[2, 3]");
        assertThat(g.read(State.of("c", NdArray.zeros(F32, 2, 3, 7), two, three, seven))
                        .shape())
                .hasToString("[2, 3, 7]");
    }
}
