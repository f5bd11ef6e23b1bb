package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Creation;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Resizes one axis as a weighted sum of gathered neighbours.
 *
 * <p>Positions and weights are vectors in the graph, so lengths may be dynamic. For fixed lengths they
 * fold to constants.
 */
final class Resampler {
    /** Up to this many neighbours are written out as one fusable expression, and more become a reduction. */
    private static final int UNROLLED_TAPS = 4;

    /** Up to this length, an f32 holds every position and every point halfway between two. */
    private static final Size LONGEST_EXACT = Size.of(1 << 23);

    /** The length that an axis gets, and the scale, an f64, if the model gave one rather than a length. */
    record Target(Size length, Optional<Node> scale) {}

    /** The part of an axis that is resized, as f64 fractions of it. */
    private record Region(Node start, Node end) {}

    private final Call call;
    private final GraphBuilder b;
    private final NodeMath math;
    private final String mode;
    private final String transformation;
    private final List<Size> lengths;
    private final List<Target> targets;

    /** Takes the old length and the target of each axis that the node names. */
    Resampler(Call call, List<Size> lengths, List<Target> targets) {
        this.lengths = lengths;
        this.targets = targets;
        this.call = call;
        this.b = call.builder();
        this.math = call.math();
        this.mode = call.text("mode", "nearest");
        this.transformation =
                call.text("coordinate_transformation_mode", isEarlyForm(call) ? "asymmetric" : "half_pixel");
    }

    /** Tells whether the node is from before opset 11, which brought the region, the sizes and the choice of grid. */
    static boolean isEarlyForm(Call call) {
        return call.operator().equals("Upsample") || call.opset() < 11;
    }

    boolean interpolates() {
        return !mode.equals("nearest");
    }

    /** Resizes the axis, which has the given place among those that the node names. */
    Node resize(Node x, int axis, int ordinal) {
        Size length = x.dim(axis);
        Target target = targets.get(ordinal);
        boolean crops = transformation.equals("tf_crop_and_resize");
        Region region = crops ? region(ordinal, targets.size()) : new Region(real(0), real(1));
        boolean whole = is(region.start(), 0) && is(region.end(), 1);
        if (target.length().equals(length) && is(target.scale().orElse(real(1)), 1) && whole) {
            return x;
        }
        b.guards().requireAtMost(target.length().min(Size.ONE), length, () -> "Resize: an empty axis cannot grow");
        if (!interpolates()) {
            b.guards().requireAtMost(length.max(target.length()), LONGEST_EXACT, () -> "Resize: an axis is too long");
        }
        // Models are trained and validated with positions in f32, whose rounding picks the nearest
        // neighbour at a tie and moves an interpolated value by some 1e-5.
        DType precision = interpolates() && x.dtype() == DType.F64 ? DType.F64 : DType.F32;
        Node sources = sourcePositions(length, target, region, precision);
        if (!crops && mayKeepShape()) {
            sources = math.where(keepsShape(), b.cast(b.iota(target.length()), sources.dtype()), sources);
        }
        Node resized = interpolates()
                ? interpolate(x, axis, b.cast(sources, DType.F64), target)
                : take(x, axis, nearest(sources, target));
        if (!crops) {
            return resized;
        }
        Node inside = math.apply(
                Fn.AND,
                math.apply(Fn.LE, math.number(sources, 0), sources),
                math.apply(Fn.LE, sources, length.minus(1)));
        Node fill = math.number(resized, call.real("extrapolation_value", 0));
        return math.where(math.along(call.statics().folded(inside), axis, x.rank()), resized, fill);
    }

    /** Scales just above 1 may add no element to any axis. PyTorch and ONNX Runtime then copy the input. */
    private boolean mayKeepShape() {
        return Lists.all(
                targets,
                target -> target.scale().isPresent()
                        && fixed(target.scale().get())
                                .map(scale -> scale >= 1 && scale < 2)
                                .orElse(true));
    }

    private Node keepsShape() {
        Size growth = Size.of(0);
        for (int i = 0; i < lengths.size(); i++) {
            Size change = targets.get(i).length().minus(lengths.get(i));
            growth = growth.plus(change.max(change.negate()));
        }
        return math.below(Creation.size(b, growth, DType.I64), 1);
    }

    private Region region(int ordinal, int axisCount) {
        List<Node> bounds = call.dataSizes().elements(b.cast(call.input(1), DType.F64));
        call.require(bounds.size() == 2 * axisCount, "the region must have two bounds for each axis");
        return new Region(bounds.get(ordinal), bounds.get(axisCount + ordinal));
    }

    /** Returns where in the old axis each position of the new one lies. */
    private Node sourcePositions(Size length, Target target, Region region, DType type) {
        Node positions = b.cast(b.iota(target.length()), type);
        Node from = Creation.size(b, length, type);
        Node whole = Creation.size(b, target.length(), type);
        Node scale = scale(length, target, type);
        Node centres = math.div(math.add(positions, 0.5), scale);
        // The last corner is that of the result as it is, even where the scale asks for a fractional length.
        Node corners = math.div(math.mul(positions, math.add(from, -1)), math.add(whole, -1));
        Node several = math.above(whole, 1);
        return switch (transformation) {
            case "half_pixel" -> math.add(centres, -0.5);
            case "tf_half_pixel_for_nn" -> centres;
            case "pytorch_half_pixel" -> math.where(several, math.add(centres, -0.5), 0);
            case "half_pixel_symmetric" -> {
                Node wanted = math.mul(from, scale);
                Node shift = math.mul(math.mul(from, 0.5), math.div(math.sub(wanted, whole), wanted));
                yield math.add(math.add(centres, -0.5), shift);
            }
            case "asymmetric" -> math.div(positions, scale);
            case "align_corners" -> math.where(several, corners, 0);
            case "tf_crop_and_resize" -> {
                Node span = math.add(from, -1);
                Node offsets = math.mul(
                        math.where(several, corners, math.mul(span, 0.5)),
                        b.cast(math.sub(region.end(), region.start()), type));
                yield math.add(b.broadcast(offsets, positions.shape()), math.mul(span, b.cast(region.start(), type)));
            }
            default -> throw call.unknownChoice("coordinate_transformation_mode");
        };
    }

    private Node nearest(Node sources, Target target) {
        if (isEarlyForm(call)) {
            Node shrinks = math.below(target.scale().orElse(real(1)), 1);
            return math.where(shrinks, math.apply(Fn.CEIL, sources), math.apply(Fn.FLOOR, sources));
        }
        return switch (call.text("nearest_mode", "round_prefer_floor")) {
            case "round_prefer_floor" -> math.apply(Fn.CEIL, math.add(sources, -0.5));
            case "round_prefer_ceil" -> math.apply(Fn.FLOOR, math.add(sources, 0.5));
            case "floor" -> math.apply(Fn.FLOOR, sources);
            case "ceil" -> math.apply(Fn.CEIL, sources);
            default -> throw call.unknownChoice("nearest_mode");
        };
    }

    private Node interpolate(Node x, int axis, Node sources, Target target) {
        Target notEmpty = new Target(target.length().max(Size.ONE), target.scale());
        Node sharpness = call.flag("antialias", false)
                ? math.apply(Fn.MIN, scale(x.dim(axis), notEmpty, DType.F64), 1)
                : real(1);
        Node reach = math.apply(Fn.CEIL, math.div(real(mode.equals("cubic") ? 2 : 1), sharpness));
        Size taps = call.dataSizes().count(b.cast(reach, DType.I64)).times(2);
        Node centres = Reshaping.unsqueeze(b, sources, 1);
        Node neighbours = math.add(
                math.apply(Fn.FLOOR, centres), math.add(b.cast(b.iota(taps), DType.F64), math.sub(real(1), reach)));
        Node weights = filter(math.apply(Fn.ABS, math.mul(math.sub(neighbours, centres), sharpness)));
        boolean excludes = call.flag("exclude_outside", false);
        if (excludes) {
            Node inside = math.apply(Fn.AND, math.above(neighbours, -1), math.apply(Fn.LT, neighbours, x.dim(axis)));
            weights = math.where(inside, weights, 0);
        }
        if (excludes || !is(sharpness, 1)) {
            weights = math.div(weights, Reshaping.unsqueeze(b, Reductions.sum(b, weights, List.of(1)), 1));
        }
        weights = call.statics().folded(b.cast(weights, x.dtype()));
        if (!taps.isConstant() || taps.constant() > UNROLLED_TAPS) {
            Node aligned = b.reshape(
                    weights, Axes.append(weights.shape(), Collections.nCopies(x.rank() - axis - 1, Size.ONE)));
            return Reductions.sum(b, math.mul(take(x, axis, neighbours), aligned), List.of(axis + 1));
        }
        List<Node> terms = new ArrayList<>();
        for (int tap = 0; tap < taps.constant(); tap++) {
            Node weight = math.along(Slicing.select(b, weights, 1, tap), axis, x.rank());
            terms.add(math.mul(take(x, axis, Slicing.select(b, neighbours, 1, tap)), weight));
        }
        return terms.stream().reduce(math::add).orElseThrow();
    }

    private Node scale(Size length, Target target, DType type) {
        return target.scale()
                .map(given -> b.cast(given, type))
                .orElseGet(() -> math.apply(Fn.DIV, Creation.size(b, target.length(), type), length));
    }

    private Node real(double value) {
        return b.constant(NdArray.scalar(value));
    }

    private Optional<Double> fixed(Node scalar) {
        return call.statics().constant(scalar).map(value -> value.getDouble(0));
    }

    private boolean is(Node scalar, double value) {
        return fixed(scalar).filter(known -> known == value).isPresent();
    }

    /** Returns the weight of a neighbour at each distance. */
    private Node filter(Node distance) {
        if (mode.equals("linear") || mode.equals("bilinear")) {
            return math.apply(Fn.MAX, math.sub(math.number(distance, 1), distance), 0);
        }
        if (!mode.equals("cubic")) {
            throw call.unknownChoice("mode");
        }
        double a = call.real("cubic_coeff_a", -0.75f);
        Node outer = math.where(math.below(distance, 2), polynomial(distance, a, -5 * a, 8 * a, -4 * a), 0);
        return math.where(math.below(distance, 1), polynomial(distance, a + 2, -(a + 3), 0, 1), outer);
    }

    private Node polynomial(Node x, double... highestFirst) {
        Node value = math.number(x, highestFirst[0]);
        for (int i = 1; i < highestFirst.length; i++) {
            value = math.add(math.mul(value, x), highestFirst[i]);
        }
        return value;
    }

    /** Takes whole positions, where one beyond an end stands for that end. */
    private Node take(Node x, int axis, Node positions) {
        Node clipped = math.apply(
                Fn.MIN,
                math.apply(Fn.MAX, b.cast(positions, DType.I64), 0),
                x.dim(axis).minus(1));
        return Indexing.takeUnchecked(b, x, axis, call.statics().folded(clipped));
    }
}
