package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Creation;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Resampling. Every mode is separable, so each axis is resized in turn by a {@link Resampler}. */
final class ResizeOps {
    /** Where a length is dynamic, a scale must be a multiple of one over this for the new length to be exact. */
    private static final long FINEST_SCALE = 1 << 10;

    private ResizeOps() {}

    static void register(OperatorTable table) {
        table.add("Resize", ResizeOps::resize);
        table.add("Upsample", ResizeOps::resize);
    }

    private static Node resize(Call call) {
        GraphBuilder b = call.builder();
        Node input = call.input(0);
        List<Integer> axes = call.integers("axes")
                .map(named -> call.resolveAxes(named, input.rank()))
                .orElse(GraphBuilder.allAxes(input));
        List<Size> lengths = axes.stream().map(input::dim).toList();
        boolean bySizes = call.optionalInput(3)
                .filter(sizes -> !sizes.type().count().is(0))
                .isPresent();
        List<Resampler.Target> targets = bySizes ? fromSizes(call, lengths) : fromScales(call, lengths);
        Resampler resampler = new Resampler(call, lengths, targets);
        Node x = resampler.interpolates() ? Types.asFloat(b, input) : input;
        for (int i = 0; i < axes.size(); i++) {
            x = resampler.resize(x, axes.get(i), i);
        }
        boolean fractional = x.dtype().isFloat() && input.dtype().isInteger();
        return b.cast(fractional ? b.map(Fn.ROUND, x) : x, input.dtype());
    }

    private static List<Resampler.Target> fromScales(Call call, List<Size> lengths) {
        GraphBuilder b = call.builder();
        List<Node> scales = call.reals("scales")
                .map(values -> Lists.map(values, value -> b.constant(NdArray.scalar(value))))
                .orElseGet(() -> call.dataSizes().elements(call.input(Resampler.isEarlyForm(call) ? 1 : 2)));
        call.require(scales.size() == lengths.size(), "there must be one scale for each axis");
        List<Resampler.Target> targets = new ArrayList<>();
        for (int i = 0; i < scales.size(); i++) {
            Node scale = call.statics().folded(b.cast(scales.get(i), DType.F64));
            Node valid = call.math()
                    .apply(Fn.AND, call.math().above(scale, 0), call.math().below(scale, Integer.MAX_VALUE));
            call.dataSizes().require(valid, "Resize: a scale must be positive, and less than 2^31");
            targets.add(new Resampler.Target(scaled(call, lengths.get(i), scale), Optional.of(scale)));
        }
        return targets;
    }

    /** Models are validated on runtimes that multiply in f32, so the graph does that unless the product is exact. */
    private static Size scaled(Call call, Size length, Node scale) {
        GraphBuilder b = call.builder();
        Optional<Double> fixed = call.statics().constant(scale).map(value -> value.getDouble(0));
        for (long denominator = 1; fixed.isPresent() && denominator <= FINEST_SCALE; denominator *= 2) {
            double numerator = fixed.get() * (double) denominator;
            if (numerator == Math.rint(numerator)) {
                return length.times((long) numerator).floorDiv(denominator);
            }
        }
        Node product = call.math().mul(Creation.size(b, length, DType.F32), b.cast(scale, DType.F32));
        return call.dataSizes().count(b.cast(product, DType.I64));
    }

    private static List<Resampler.Target> fromSizes(Call call, List<Size> lengths) {
        List<Size> sizes = call.shape(3);
        call.require(sizes.size() == lengths.size(), "there must be one size for each axis");
        String policy = call.text("keep_aspect_ratio_policy", "stretch");
        if (policy.equals("stretch") || sizes.isEmpty()) {
            return Lists.map(sizes, size -> new Resampler.Target(size, Optional.empty()));
        }
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Fn choice = switch (policy) {
            case "not_larger" -> Fn.MIN;
            case "not_smaller" -> Fn.MAX;
            default -> throw call.unknownChoice("keep_aspect_ratio_policy");
        };
        Node scale = IntStream.range(0, sizes.size())
                .mapToObj(i -> math.apply(Fn.DIV, Creation.size(b, sizes.get(i), DType.F64), lengths.get(i)))
                .reduce((first, second) -> math.apply(choice, first, second))
                .orElseThrow();
        return Lists.map(lengths, length -> {
            Node rounded = b.cast(math.add(math.apply(Fn.MUL, scale, length), 0.5), DType.I64);
            return new Resampler.Target(call.dataSizes().count(rounded), Optional.of(scale));
        });
    }
}
