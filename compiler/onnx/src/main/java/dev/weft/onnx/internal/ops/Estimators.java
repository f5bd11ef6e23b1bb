package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Activations;
import dev.weft.internal.ops.Elementwise;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import java.util.List;

/** What trees, linear models and SVMs share. They take a matrix of rows, and give a matrix of scores and perhaps labels. */
final class Estimators {
    /** What becomes of the scores at the end, in the order of their codes. */
    enum Transform {
        NONE,
        SOFTMAX,
        LOGISTIC,
        SOFTMAX_ZERO,
        PROBIT
    }

    private static final List<Integer> COLUMNS = List.of(1);

    /** A score this close to 0 takes no part in {@code SOFTMAX_ZERO}. */
    private static final double NEARLY_ZERO = 1e-7;

    /** Both ONNX's evaluator and ONNX Runtime invert erf by Winitzki's approximation, which has this constant. */
    private static final double WINITZKI = 0.147;

    private Estimators() {}

    /** Returns the first input as a matrix of this type. A vector is one row. */
    static Node rows(Call call, DType type) {
        return call.builder().cast(asMatrix(call, call.input(0, 1)), type);
    }

    static Node asMatrix(Call call, Node x) {
        Types.requireReal(call.operator(), x);
        return x.rank() <= 1
                ? Reshaping.unsqueeze(
                        call.builder(),
                        Reshaping.reshape(call.builder(), x, List.of(x.type().count())),
                        0)
                : Reshaping.flatten(call.builder(), x, 1, x.rank() - 1);
    }

    /** Returns a list of floats as a vector that has one value, or one for each column of the matrix, and its type. */
    static Node perColumn(Call call, String name, float fallback, Node matrix) {
        float[] values = call.floats(name).length == 0 ? new float[] {fallback} : call.floats(name);
        return perColumn(call, name, NdArray.of(values, values.length), matrix);
    }

    static Node perColumn(Call call, String name, NdArray values, Node matrix) {
        Node vector = call.builder().cast(call.builder().constant(values.reshape(values.size())), matrix.dtype());
        Size columns = matrix.dim(matrix.rank() - 1);
        call.require(
                values.size() == 1 || !columns.isConstant() || columns.is(values.size()),
                "attribute '" + name + "' has " + values.size() + " values, for " + columns + " columns");
        return vector;
    }

    static long[] labels(Call call) {
        long[] labels = call.longs(call.has("classlabels_int64s") ? "classlabels_int64s" : "classlabels_ints");
        call.require(labels.length > 0, "there are no class labels");
        return labels;
    }

    /** Returns the label of each row's highest score. Of equal ones the first wins. */
    static Node labelOfHighest(Call call, Node scores) {
        long[] labels = labels(call);
        call.require(
                scores.dim(1).is(labels.length), labels.length + " labels do not fit " + scores.dim(1) + " scores");
        Node winners = Reductions.argmax(call.builder(), scores, 1);
        return lookUp(call, NdArray.of(labels, labels.length), winners);
    }

    /** Takes elements of a vector. The indices are clamped, which also spares the run a pass that checks them. */
    static Node lookUp(Call call, NdArray table, Node indices) {
        Node clamped = call.math().clamp(indices, 0, (double) table.size() - 1);
        return Indexing.takeUnchecked(call.builder(), call.builder().constant(table), 0, clamped);
    }

    /** Returns the second of two labels where a column of truths holds, and the first elsewhere. */
    static Node labelOfTwo(Call call, Node isSecond) {
        long[] labels = labels(call);
        return call.math()
                .where(
                        Reshaping.squeeze(call.builder(), isSecond, COLUMNS),
                        call.builder().constant(NdArray.scalar(labels[1])),
                        call.builder().constant(NdArray.scalar(labels[0])));
    }

    /** Makes the scores of two classes, which have this sum, from a column with that of the second. */
    static Node bothScores(Call call, Node second, double sum) {
        NodeMath math = call.math();
        Node isFirst = call.builder().constant(NdArray.of(new boolean[] {true, false}, 2));
        return math.where(isFirst, math.sub(math.number(second, sum), second), second);
    }

    static Transform transform(Call call) {
        String name = call.text("post_transform", "NONE");
        for (Transform transform : Transform.values()) {
            if (transform.name().equals(name)) {
                return transform;
            }
        }
        throw call.unknownChoice("post_transform");
    }

    static Node transformed(Call call, Node scores) {
        return transformed(call, transform(call), scores);
    }

    static Node transformed(Call call, Transform transform, Node scores) {
        return switch (transform) {
            case NONE -> scores;
            case SOFTMAX -> Activations.softmax(call.builder(), scores, COLUMNS);
            case LOGISTIC -> call.math().apply(Fn.SIGMOID, scores);
            case SOFTMAX_ZERO -> softmaxOfNonZero(call, scores);
            case PROBIT -> probit(call, scores);
        };
    }

    private static Node softmaxOfNonZero(Call call, Node scores) {
        NodeMath math = call.math();
        Node counts = math.above(math.apply(Fn.ABS, scores), NEARLY_ZERO);
        Node shares =
                Activations.softmax(call.builder(), math.where(counts, scores, Double.NEGATIVE_INFINITY), COLUMNS);
        return math.where(counts, shares, 0);
    }

    private static Node probit(Call call, Node probabilities) {
        NodeMath math = call.math();
        Node x = math.add(math.mul(call.builder().cast(probabilities, DType.F64), 2), -1);
        Node logarithm = math.apply(Fn.LOG1P, math.mul(math.mul(x, x), -1));
        Node v = math.add(math.mul(logarithm, 0.5), 2 / (Math.PI * WINITZKI));
        Node root = math.apply(Fn.SQRT, math.sub(math.mul(v, v), math.div(logarithm, WINITZKI)));
        Node magnitude = math.apply(Fn.SQRT, math.mul(math.sub(root, v), 2));
        return call.builder().cast(math.mul(Elementwise.sign(call.builder(), x), magnitude), probabilities.dtype());
    }
}
