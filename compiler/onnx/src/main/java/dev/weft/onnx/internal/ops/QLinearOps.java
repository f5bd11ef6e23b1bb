package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Activations;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Convolutions;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import dev.weft.onnx.internal.lower.ScaledCounts;
import dev.weft.onnx.internal.lower.WholeFloats;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Operators that take quantised tensors, each with its scale and its zero point, and that give one or give floats. Each takes the
 * steps of ONNX Runtime in their order, because a code that is rounded the other way changes every layer after it.
 */
final class QLinearOps {
    private QLinearOps() {}

    static void register(OperatorTable table) {
        table.add("QLinearConv", call -> convolution(call, Quantised.at(call, 0)));
        table.add("QLinearMatMul", call -> {
            ScaledCounts sums = QuantisedProducts.matmul(call, Quantised.at(call, 0), Quantised.at(call, 3));
            return requantised(call, sums, 6);
        });
    }

    static void registerMicrosoft(OperatorTable table) {
        table.add("QLinearAdd", QLinearOps::add).understands(8);
        table.add("QLinearMul", QLinearOps::multiply).understands(8);
        table.add("QLinearSigmoid", call -> unary(call, "Sigmoid")).understands(5);
        table.add("QLinearLeakyRelu", call -> unary(call, "LeakyRelu")).understands(5, "alpha");
        table.add("QLinearReduceMean", call -> unary(call, "ReduceMean")).understands(5, "axes", "keepdims");
        table.add("QLinearSoftmax", QLinearOps::softmax).understands(5, "axis", "opset");
        table.add("QLinearWhere", QLinearOps::where).understands(9);
        table.add("QLinearConcat", QLinearOps::concat).understands(Integer.MAX_VALUE, "axis");
        table.add("QLinearGlobalAveragePool", call -> overImage(call, x -> globalAverage(call, x)))
                .understands(5, "channels_last");
        table.add("QLinearAveragePool", call -> overImage(call, x -> average(call, x)))
                .understands(
                        5,
                        "auto_pad",
                        "ceil_mode",
                        "channels_last",
                        "count_include_pad",
                        "kernel_shape",
                        "pads",
                        "strides");
        table.add("QLinearConv", call -> overImage(call, x -> convolution(call, x)))
                .understands(9, "auto_pad", "channels_last", "dilations", "group", "kernel_shape", "pads", "strides");
        table.add("QGemm", QLinearOps::gemm).understands(9, "alpha", "transA", "transB");
        table.add(
                        "MatMulIntegerToFloat",
                        call -> toFloat(call, Quantised.of(call, 0, 2, 4), Quantised.of(call, 1, 3, 5), 6))
                .understands(7);
        table.add(
                        "DynamicQuantizeMatMul",
                        call -> toFloat(call, QuantisationOps.dynamic(call), Quantised.at(call, 1), 4))
                .understands(5);
    }

    private static Node convolution(Call call, Quantised image) {
        call.require(
                image.codes().rank() >= 3 && call.input(3).rank() >= 3,
                "the image and the weights need rank 3 or more");
        ScaledCounts x = image.perTensor(call);
        Quantised filters = Quantised.at(call, 3);
        Node sums = QuantisedProducts.convolve(
                call, x.counts(), filters.perPosition(call, 0).counts());
        if (call.hasInput(8)) {
            Node bias = call.statics().folded(call.wholeFloats().toFloat(call.input(8)));
            sums = Convolutions.addBias(call.builder(), call.operator(), sums, bias);
        }
        Node unit = call.math().mul(x.unit(), Quantised.along(call, filters.scale(), sums, 1));
        return requantised(call, new ScaledCounts(sums, unit), 6);
    }

    /** The bias counts in the unit of the sums, and so {@code alpha} scales it too. */
    private static Node gemm(Call call) {
        ScaledCounts product = QuantisedProducts.matmul(call, matrix(call, 0, "transA"), matrix(call, 3, "transB"));
        ScaledCounts sums = new ScaledCounts(
                FusedOps.plus(call, product.counts(), 6), call.math().mul(product.unit(), call.real("alpha", 1)));
        return call.hasInput(7) ? requantised(call, sums, 7) : sums.values(call);
    }

    private static Quantised matrix(Call call, int position, String transposeFlag) {
        Quantised x = Quantised.at(call, position);
        return new Quantised(MatrixOps.matrix(call, position, transposeFlag), x.scale(), x.zero());
    }

    private static Node toFloat(Call call, Quantised left, Quantised right, int biasPosition) {
        Node product = QuantisedProducts.matmul(call, left, right).values(call);
        return call.builder()
                .cast(FusedOps.plus(call, product, biasPosition), right.scale().dtype());
    }

    private static Node unary(Call call, String operator) {
        Node values =
                Operators.apply(operator, call.withInputs(Quantised.at(call, 0).values(call)));
        return quantised(call, values, 3, call.input(0).dtype());
    }

    /** Each operand's codes are multiplied by the ratio of its scale to the result's, and one offset stands for all zero points. */
    private static Node add(Call call) {
        NodeMath math = call.math();
        Node scale = Quantised.single(call, call.input(6));
        Node leftRatio = math.div(Quantised.single(call, call.input(1)), scale);
        Node rightRatio = math.div(Quantised.single(call, call.input(4)), scale);
        Node offset = math.sub(
                zero(call, 7), math.add(math.mul(leftRatio, zero(call, 2)), math.mul(rightRatio, zero(call, 5))));
        Node left = math.mul(call.wholeFloats().toFloat(call.input(0)), leftRatio);
        Node right = math.mul(call.wholeFloats().toFloat(call.input(3)), rightRatio);
        return nearestCodes(call, math.add(left, math.add(right, offset)));
    }

    private static Node multiply(Call call) {
        NodeMath math = call.math();
        ScaledCounts left = Quantised.at(call, 0).perTensor(call);
        ScaledCounts right = Quantised.at(call, 3).perTensor(call);
        ScaledCounts product =
                new ScaledCounts(math.mul(left.counts(), right.counts()), math.mul(left.unit(), right.unit()));
        return nearestCodes(call, math.add(product.in(call, Quantised.single(call, call.input(6))), zero(call, 7)));
    }

    private static Node average(Call call, Quantised x) {
        Node means = Operators.apply("AveragePool", call.withInputs(x.values(call)));
        return nearestCodes(
                call, call.math().add(call.math().div(means, Quantised.single(call, call.input(3))), zero(call, 4)));
    }

    private static Node globalAverage(Call call, Quantised image) {
        GraphBuilder b = call.builder();
        ScaledCounts x = image.perTensor(call);
        List<Integer> axes = Axes.from(x.counts(), Convolutions.FIRST_SPATIAL);
        Size pixels = Size.product(Lists.map(axes, x.counts()::dim));
        ScaledCounts sums =
                new ScaledCounts(Reductions.keepDims(b, Reductions.sum(b, x.counts(), axes), axes), x.unit());
        Node unitOfMean = call.math().apply(Fn.MUL, Quantised.single(call, call.input(3)), pixels);
        return rounded(call, sums.in(call, unitOfMean), 4, image.codes().dtype());
    }

    /** The attribute names the opset whose meaning the axis has. */
    private static Node softmax(Call call) {
        Node x = Quantised.at(call, 0).values(call);
        int axis = call.axis(x, -1);
        List<Integer> axes = call.integer("opset") >= 13 ? List.of(axis) : Axes.from(x, axis);
        return quantised(
                call,
                Activations.softmax(call.builder(), x, axes),
                3,
                call.input(0).dtype());
    }

    private static Node where(Call call) {
        Node chosen = call.math()
                .where(
                        call.input(0),
                        Quantised.at(call, 1).values(call),
                        Quantised.at(call, 4).values(call));
        return quantised(call, chosen, 7, call.input(1).dtype());
    }

    /** Each piece is requantised by itself, so that it can be computed straight into its place. */
    private static Node concat(Call call) {
        List<Node> pieces = new ArrayList<>();
        for (int position = 2; position < call.inputCount(); position += 3) {
            Node codes = quantised(
                    call,
                    Quantised.at(call, position).values(call),
                    0,
                    call.input(position).dtype());
            pieces.add(call.wholeFloats().toFloat(codes));
        }
        Node joined = Operators.apply("Concat", call.withInputs(Lists.map(pieces, Optional::of)));
        return call.wholeFloats().toInteger(joined, call.input(2).dtype());
    }

    /** Runs an operator that takes channels first on an image that may have them last. */
    private static Node overImage(Call call, Function<Quantised, Node> operator) {
        Quantised x = Quantised.at(call, 0);
        if (!call.flag("channels_last", false)) {
            return operator.apply(x);
        }
        Node result = operator.apply(new Quantised(rotated(call, x.codes(), 1), x.scale(), x.zero()));
        return rotated(call, result, -1);
    }

    /** Rotates the axes after the batch. */
    private static Node rotated(Call call, Node codes, int distance) {
        List<Integer> axes = new ArrayList<>(GraphBuilder.allAxes(codes));
        Collections.rotate(axes.subList(1, axes.size()), distance);
        WholeFloats wholes = call.wholeFloats();
        return wholes.toInteger(call.builder().permute(wholes.toFloat(codes), axes), codes.dtype());
    }

    /** Quantises by the scale at a position, and the zero point after it. */
    private static Node quantised(Call call, Node values, int position, DType fallback) {
        return rounded(
                call, call.math().div(values, Quantised.single(call, call.input(position))), position + 1, fallback);
    }

    private static Node requantised(Call call, ScaledCounts sums, int position) {
        return rounded(
                call,
                sums.in(call, Quantised.single(call, call.input(position))),
                position + 1,
                call.input(0).dtype());
    }

    private static Node rounded(Call call, Node steps, int zeroPosition, DType fallback) {
        DType type = call.optionalInput(zeroPosition).map(Node::dtype).orElse(fallback);
        call.require(type.isInteger(), "cannot quantise to " + type);
        return CodeRange.of(type).quantise(call, steps, zero(call, zeroPosition), false);
    }

    /** Rounds numbers that have their zero point already, to the type of the first operand. */
    private static Node nearestCodes(Call call, Node shifted) {
        call.require(call.input(0).dtype().isInteger(), "input 0 must hold integers");
        return CodeRange.of(call.input(0).dtype())
                .quantise(call, shifted, call.math().number(shifted, 0), false);
    }

    private static Node zero(Call call, int position) {
        return call.optionalInput(position)
                .map(given -> Quantised.single(call, given))
                .orElseGet(() -> call.builder().constant(NdArray.scalar(0f)));
    }
}
