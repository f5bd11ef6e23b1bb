package dev.weft;

import static dev.weft.array.DType.C128;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I64;
import static dev.weft.array.DType.U8;
import static dev.weft.shape.Axis.AXIS_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A mistake throws as it is recorded, and the message names the operation and the shapes. */
class RecordingErrorsTest {
    private interface Batch {}

    private interface Pixel {}

    private interface Label {}

    private final Graph g = new Graph();
    private final Dim<Batch> batch = Dim.dynamic("batch");
    private final Tensor2<Batch, Pixel> images = g.input("images", F32, batch, Dim.<Pixel>of(784));
    private final Tensor x = g.zeros(F32, 2, 3);
    private final Tensor y = g.zeros(F32, 4, 5);

    @Test
    void typedSizesAreCheckedAsTheyAreRecorded() {
        Tensor2<Pixel, Label> weights = g.zeros(F32, Dim.<Pixel>of(128), Dim.<Label>of(10));
        refuses(
                () -> images.matmul(weights),
                "matmul: inner sizes differ: [batch, 784] x [128, 10]. Transpose one operand?");
        refuses(() -> images.add(g.zeros(F32, Dim.<Pixel>of(5))), "add", "[batch, 784]", "[5]");
        refuses(() -> images.add(g.zeros(F32, Dim.<Pixel>of(1))), "add", "[batch, 784]", "[1]");
        refuses(() -> images.splitLast(Dim.of(3), Dim.of(5)), "splitLast", "[batch, 784]", "[3, 5]");
        refuses(() -> weights.mergeLast(Dim.of(7)), "mergeLast", "[128, 10]", "[7]");
        refuses(() -> images.along(AXIS_1, AXIS_1), "along", "repeated");
    }

    @Test
    void untypedShapesAreCheckedAsTheyAreRecorded() {
        refuses(() -> x.add(y), "add", "[2, 3]", "[4, 5]");
        refuses(() -> Tensor.concat(0, x, y), "concat", "[2, 3]", "[4, 5]");
        refuses(() -> Tensor.concat(1, x, x.flatten()), "concat", "[2, 3]", "[6]");
        refuses(() -> Tensor.stack(0, x, y), "stack", "[2, 3]", "[4, 5]");
        refuses(() -> Tensor.einsum("ij,jk", x, y), "einsum", "[2, 3]", "[4, 5]");
        refuses(() -> x.attention(y, y), "attention", "[2, 3]", "[4, 5]");
        refuses(() -> x.reshape(4, -1), "reshape", "[2, 3]", "[4, -1]");
        refuses(() -> x.reshape(-1, -1), "reshape", "[2, 3]", "[-1, -1]");
        refuses(() -> x.broadcastTo(3), "broadcastTo", "[2, 3]", "[3]");
        refuses(() -> x.sliceUpdate(1, 1, x), "sliceUpdate", "[2, 3]");
        refuses(() -> Losses.mse(x, x.slice(1, 0, 1)), "mse", "[2, 3]", "[2, 1]");
        refuses(() -> g.zeros(F32, 1, 3, 8).conv(g.zeros(F32, 4, 2, 3)), "conv", "[1, 3, 8]", "[4, 2, 3]");
        refuses(() -> g.zeros(F32, 1, 2, 2).conv(g.zeros(F32, 4, 2, 3)), "conv", "[1, 2, 2]", "Add padding");
    }

    @Test
    void axesAndPositionsMustExist() {
        refuses(() -> x.sum(2), "sum: no axis 2 for shape [2, 3]");
        refuses(() -> x.softmax(-3), "softmax: no axis -3");
        refuses(() -> x.sum(1, -1), "sum", "repeated");
        refuses(() -> x.select(1, 3), "select: index 3", "[2, 3]");
        refuses(() -> x.select(1, -4), "select: index -4");
        refuses(() -> x.squeeze(0), "squeeze", "[2, 3]");
        refuses(() -> x.split(1, 2), "split", "[2, 3]");
        refuses(() -> g.zeros(F32, 0, 3).max(0), "max", "empty");
    }

    @Test
    void typesNeverConvertQuietly() {
        Tensor bytes = g.zeros(U8, 2, 3);
        refuses(() -> x.add(bytes), "add: element types differ", "f32[2, 3]", "u8[2, 3]");
        refuses(() -> x.cast(C128).mul(x), "mul: element types differ");
        refuses(() -> bytes.mul(0.5), "mul", "fractional scalar 0.5");
        refuses(() -> bytes.lt(256), "lt", "256", "range of u8");
        refuses(() -> bytes.cast(I64).add(0x1p63), "add", "range of i64");
        refuses(bytes::exp, "exp", "u8[2, 3]");
        refuses(bytes::mean, "mean", "u8[2, 3]");
        refuses(() -> x.gather(0, x), "gather", "integer indices");
    }

    @Test
    void asComparesSizesAndNames() {
        Dim<Pixel> model = Dim.of("model", 4);
        Dim<Label> hidden = Dim.of("hidden", 4);
        Tensor square =
                g.zeros(F32, model, hidden).untyped().relu().add(g.ones(F32, 4)).transpose();
        assertThat(square.as(hidden, model).shape()).isEqualTo(Shape.of(hidden, model));
        assertThat(square.as(Dim.of(4), model).shape()).isEqualTo(Shape.of(hidden, model));
        refuses(() -> square.as(model, hidden), "as", "[hidden=4, model=4]", "[model=4, hidden=4]");
        refuses(() -> square.sum(0).as(hidden), "as", "[model=4]");
        refuses(() -> x.as(Dim.of(3), Dim.of(2)), "as: sizes differ", "[2, 3]", "[3, 2]");
        refuses(() -> x.as(model), "as: ranks differ");
        refuses(() -> images.as(Dim.dynamic("rows"), Dim.of(784)), "as", "batch", "rows");
    }

    @Test
    void whatDependsOnADynamicSizeFailsTheRun() {
        Tensor sum = images.untyped().add(g.zeros(F32, 3, 784));
        assertThat(Evaluation.evaluate(sum, Map.of("images", NdArray.zeros(F32, 3, 784)))
                        .shape())
                .containsExactly(3, 784);
        refuses(
                () -> Evaluation.evaluate(sum, Map.of("images", NdArray.zeros(F32, 2, 784))),
                "add",
                "[batch, 784]",
                "[3, 784]",
                "batch is 2");
    }

    @Test
    void namesAndGraphsStayApart() {
        g.output("x", x);
        refuses(() -> g.output("x", y), "'x' is declared twice");
        refuses(() -> g.input("images", F32, batch, Dim.of(784)), "'images' is declared twice");
        refuses(() -> x.add(new Graph().zeros(F32, 3)), "add", "another graph");
    }

    @ParameterizedTest
    @ValueSource(strings = {"i", "ijk", "ij,jk", "ij->k", "ij->ii", "i1", "i..j", "......", "ij->i->j"})
    void malformedEquationsAreRefused(String equation) {
        refuses(() -> Tensor.einsum(equation, x), "einsum: '" + equation + "'");
    }

    private static void refuses(ThrowingCallable recording, String... parts) {
        assertThatThrownBy(recording).isInstanceOf(InvalidInputException.class).hasMessageContainingAll(parts);
    }
}
