package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Elementwise;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.List;
import java.util.function.BiFunction;

/** Normalisations. Each computes 16-bit floats in f32 and rounds once. */
final class NormalisationOps {
    private static final float EPSILON = 1e-5f;
    private static final double MVN_EPSILON = 1e-9;

    /** A tensor's mean and biased variance, with the reduced axes kept, and its distance from that mean. */
    private record Moments(Node mean, Node deviation, Node variance) {}

    private NormalisationOps() {}

    static void register(OperatorTable table) {
        table.addMultiple("BatchNormalization", NormalisationOps::batch);
        table.addMultiple("LayerNormalization", NormalisationOps::layer);
        table.add("InstanceNormalization", NormalisationOps::instance);
        table.add("GroupNormalization", NormalisationOps::group);
        table.add("RMSNormalization", call -> rootMeanSquare(call).get(0));
        // ONNX Runtime's optimisers put their own name for it in this domain.
        table.addMultiple("SimplifiedLayerNormalization", NormalisationOps::rootMeanSquare)
                .understands(2, "axis", "epsilon", "stash_type");
        table.add("MeanVarianceNormalization", NormalisationOps::meanVariance);
        table.add("LpNormalization", NormalisationOps::lp);
        table.add("LRN", NormalisationOps::localResponse);
    }

    private static List<Node> batch(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node x = data(call, 1);
        if (!call.flag("training_mode", false)) {
            if (call.wantsOutput(1)) {
                throw new UnsupportedModelException("unsupported: the training outputs of opsets before 14");
            }
            // The factor and the shift depend on weights alone, so they fold to constants.
            Node factor = math.mul(channels(call, 1, x), inverseDeviation(call, channels(call, 4, x)));
            Node shift = math.sub(channels(call, 2, x), math.mul(channels(call, 3, x), factor));
            return List.of(narrowed(call, math.add(math.mul(x, factor), shift)));
        }
        Moments moments = moments(call, x, Axes.without(GraphBuilder.allAxes(x), List.of(1)));
        double momentum = call.real("momentum", 0.9f);
        BiFunction<Integer, Node, Node> running = (position, current) -> {
            Node blend = math.add(math.mul(channels(call, position, x), momentum), math.mul(current, 1 - momentum));
            return b.cast(
                    b.reshape(blend, call.input(position).shape()),
                    call.input(position).dtype());
        };
        return List.of(
                affinePerChannel(call, standardised(call, moments)),
                running.apply(3, moments.mean()),
                running.apply(4, moments.variance()));
    }

    /** Returns the result, the mean and the inverse deviation. */
    static List<Node> layer(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node x = data(call, 1);
        Moments moments = moments(call, x, Axes.from(x, call.axis(x, -1)));
        Node scaled = math.mul(standardised(call, moments), spread(call, 1, x));
        Node result = call.hasInput(2) ? math.add(scaled, spread(call, 2, x)) : scaled;
        DType stash = call.type("stash_type", DType.F32);
        return List.of(
                narrowed(call, result),
                b.cast(moments.mean(), stash),
                b.cast(inverseDeviation(call, moments.variance()), stash));
    }

    private static Node instance(Call call) {
        Node x = data(call, 2);
        return affinePerChannel(call, standardised(call, moments(call, x, Axes.from(x, 2))));
    }

    private static Node group(Call call) {
        GraphBuilder b = call.builder();
        Node x = data(call, 2);
        long groups = call.positive("num_groups");
        Node grouped = b.reshape(
                x, Axes.splice(x.shape(), 1, List.of(Size.of(groups), x.dim(1).floorDiv(groups))));
        Node normal = standardised(call, moments(call, grouped, Axes.from(grouped, 2)));
        // Before opset 21 there was one scale and bias for each group, not for each channel.
        return call.opset() < 21
                ? b.reshape(affinePerChannel(call, normal), x.shape())
                : affinePerChannel(call, b.reshape(normal, x.shape()));
    }

    /** Returns the result and the inverse deviation. */
    static List<Node> rootMeanSquare(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node x = data(call, 1);
        Node meanSquare = keptMean(b, math.mul(x, x), Axes.from(x, call.axis(x, -1)));
        Node inverse = inverseDeviation(call, meanSquare);
        return List.of(
                b.cast(
                        math.mul(math.mul(x, inverse), spread(call, 1, x)),
                        call.input(1).dtype()),
                b.cast(inverse, call.type("stash_type", DType.F32)));
    }

    private static Node meanVariance(Call call) {
        NodeMath math = call.math();
        Node x = data(call, 1);
        // Before opset 9 two flags stood in place of the axes.
        List<Integer> axes = call.opset() < 9
                ? Axes.without(GraphBuilder.allAxes(x), call.flag("across_channels", false) ? List.of() : List.of(1))
                : call.resolveAxes(call.integers("axes").orElse(List.of(0L, 2L, 3L)), x.rank());
        Moments moments = moments(call, x, axes);
        if (!call.flag("normalize_variance", true)) {
            return narrowed(call, moments.deviation());
        }
        return narrowed(
                call,
                math.div(
                        moments.deviation(),
                        math.add(Reductions.rootOfSquares(call.builder(), moments.variance()), MVN_EPSILON)));
    }

    private static Node lp(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node x = data(call, 1);
        List<Integer> axes = List.of(call.axis(x, -1));
        long p = call.integer("p", 2);
        call.require(p == 1 || p == 2, "attribute 'p' must be 1 or 2");
        Node norm = p == 1
                ? Reductions.sum(b, math.apply(Fn.ABS, x), axes)
                : Reductions.rootOfSquares(b, ReductionOps.sumOfSquares(b, x, axes));
        Node kept = Reductions.keepDims(b, norm, axes);
        Node divisible = math.apply(Fn.NE, kept, 0);
        // Dividing by zero, even where the quotient is not chosen, would make the gradient NaN.
        return narrowed(call, math.where(divisible, math.div(x, math.where(divisible, kept, 1)), 0));
    }

    private static Node localResponse(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node x = data(call, 2);
        long size = call.positive("size");
        Node padded = b.pad(math.mul(x, x), 1, Size.of((size - 1) / 2), Size.of(size / 2), math.number(x, 0));
        Node energy = Reductions.sum(b, b.add(new Op.Window(1, Size.of(size), 1, 1), padded), List.of(x.rank()));
        Node base = math.add(math.mul(energy, call.real("alpha", 1e-4f) / (double) size), call.real("bias", 1));
        return narrowed(call, math.div(x, math.apply(Fn.POW, base, call.real("beta", 0.75f))));
    }

    private static Moments moments(Call call, Node x, List<Integer> axes) {
        GraphBuilder b = call.builder();
        Node mean = keptMean(b, x, axes);
        Node deviation = call.math().sub(x, mean);
        return new Moments(mean, deviation, keptMean(b, call.math().mul(deviation, deviation), axes));
    }

    private static Node keptMean(GraphBuilder b, Node x, List<Integer> axes) {
        return Reductions.keepDims(b, Reductions.mean(b, x, axes), axes);
    }

    private static Node standardised(Call call, Moments moments) {
        return call.math().mul(moments.deviation(), inverseDeviation(call, moments.variance()));
    }

    private static Node inverseDeviation(Call call, Node variance) {
        return Elementwise.rsqrt(call.builder(), call.math().add(variance, call.real("epsilon", EPSILON)));
    }

    private static Node affinePerChannel(Call call, Node normal) {
        return narrowed(
                call, call.math().add(call.math().mul(normal, channels(call, 1, normal)), channels(call, 2, normal)));
    }

    /** Returns a parameter in the data's type, aligned with its channels. Early opsets also allow one per position. */
    private static Node channels(Call call, int position, Node x) {
        GraphBuilder b = call.builder();
        Node parameter = b.cast(call.input(position), x.dtype());
        if (parameter.rank() != 1 || x.rank() < 2) {
            return parameter;
        }
        return call.math().along(Broadcasting.to(b, call.operator(), parameter, List.of(x.dim(1))), 1, x.rank());
    }

    /** Returns a parameter in the data's type and shape. It may stretch, and the data may not. */
    private static Node spread(Call call, int position, Node x) {
        GraphBuilder b = call.builder();
        return Broadcasting.to(b, call.operator(), b.cast(call.input(position), x.dtype()), x.shape());
    }

    private static Node data(Call call, int leastRank) {
        Node x = call.input(0, leastRank);
        Types.requireFloat(call.operator(), x);
        return Types.widen(call.builder(), x);
    }

    private static Node narrowed(Call call, Node result) {
        return call.builder().cast(result, call.input(0).dtype());
    }
}
