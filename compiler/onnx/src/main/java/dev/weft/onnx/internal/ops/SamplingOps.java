package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Convolutions;
import dev.weft.internal.ops.MatrixProducts;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.ops.Types;
import dev.weft.internal.ops.WindowAxis;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import dev.weft.onnx.internal.ops.ImageSampler.Tap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;

/** Operators that read an image where a tensor of coordinates says. */
final class SamplingOps {
    private static final int FIRST_SPATIAL = Convolutions.FIRST_SPATIAL;

    /** RoiAlign's points are [regions, rows, columns, samples down, samples across]. */
    private static final int POINT_RANK = 5;

    private SamplingOps() {}

    static void register(OperatorTable table) {
        table.add("GridSample", SamplingOps::gridSample);
        table.add("AffineGrid", SamplingOps::affineGrid);
        table.add("RoiAlign", SamplingOps::roiAlign);
        table.add("DeformConv", SamplingOps::deformedConvolution);
    }

    private static Node gridSample(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node x = Types.asFloat(b, call.input(0, 3));
        int rank = x.rank() - FIRST_SPATIAL;
        call.require(
                call.input(1).rank() == x.rank() && call.input(1).dim(-1).is(rank),
                "the grid must end in one coordinate for each spatial axis");
        Node grid = b.coerce(b.cast(call.input(1), x.dtype()), 0, x.dim(0), () -> "GridSample: the batches differ");
        ImageSampler sampler = new ImageSampler(call, x);
        List<List<Tap>> taps = new ArrayList<>();
        for (int axis = 0; axis < rank; axis++) {
            Size length = x.dim(FIRST_SPATIAL + axis);
            Node share = math.mul(math.add(Slicing.select(b, grid, rank + 1, rank - 1 - axis), 1), 0.5);
            Node coordinate = alignsCorners(call)
                    ? math.apply(Fn.MUL, share, length.minus(1))
                    : math.add(math.apply(Fn.MUL, share, length), -0.5);
            List<Tap> padded = new ArrayList<>();
            for (Tap tap : interpolation(call, sampler, coordinate)) {
                padded.add(
                        switch (call.text("padding_mode", "zeros")) {
                            case "zeros" -> sampler.within(tap, axis);
                            case "border" -> tap;
                            case "reflection" -> tap.at(reflected(call, tap.position(), length));
                            default -> throw call.unknownChoice("padding_mode");
                        });
            }
            taps.add(padded);
        }
        Node samples = sampler.sample(math.along(b.iota(x.dim(0)), 0, rank + 1), taps, Fn.ADD);
        return b.cast(channelsFirst(b, samples), call.input(0).dtype());
    }

    private static List<Tap> interpolation(Call call, ImageSampler sampler, Node coordinate) {
        return switch (call.text("mode", "linear")) {
            case "nearest" -> sampler.nearest(coordinate);
            case "linear", "bilinear" -> sampler.linear(coordinate);
            case "cubic", "bicubic" -> sampler.cubic(coordinate);
            default -> throw call.unknownChoice("mode");
        };
    }

    /** The mirrors stand at the centres of the outer pixels if corners are aligned, and otherwise at their edges. */
    private static Node reflected(Call call, Node position, Size length) {
        NodeMath math = call.math();
        Size period = alignsCorners(call) ? length.times(2).minus(2).max(Size.ONE) : length.times(2);
        Node phase = math.apply(Fn.MOD, position, period);
        Node mirrored = math.apply(Fn.ADD, math.apply(Fn.NEG, phase), period.minus(alignsCorners(call) ? 0 : 1));
        return math.apply(Fn.MIN, phase, mirrored);
    }

    private static Node affineGrid(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        List<Size> shape = call.shape(1);
        int rank = shape.size() - FIRST_SPATIAL;
        call.require(rank == 2 || rank == 3, "the size must have 4 or 5 elements");
        List<Size> wanted = List.of(shape.get(0), Size.of(rank), Size.of(rank + 1));
        Node theta = Types.widen(b, call.input(0, wanted));
        List<Size> perImage = Axes.splice(
                wanted.subList(0, 2), 1, Axes.append(Collections.nCopies(rank, Size.ONE), Size.listOf(rank)));
        Node grid = b.reshape(Slicing.select(b, theta, 2, rank), perImage);
        for (int axis = 0; axis < rank; axis++) {
            Size length = shape.get(FIRST_SPATIAL + axis);
            Node doubled = math.mul(b.cast(b.iota(length), theta.dtype()), 2);
            Node share = alignsCorners(call)
                    ? math.apply(Fn.DIV, doubled, length.minus(1).max(Size.ONE))
                    : math.apply(Fn.DIV, math.add(doubled, 1), length);
            Node column = b.reshape(Slicing.select(b, theta, 2, rank - 1 - axis), perImage);
            grid = math.add(grid, math.mul(column, math.along(math.add(share, -1), 1 + axis, rank + 2)));
        }
        return b.cast(grid, call.input(0).dtype());
    }

    private static boolean alignsCorners(Call call) {
        return call.flag("align_corners", false);
    }

    /**
     * Where a region's samples lie along one axis.
     *
     * @param count how many each of its bins has
     * @param used false for the places of those that only other regions have
     */
    private record Samples(Node coordinate, Node count, Node used) {}

    private static Node roiAlign(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node x = Types.widen(b, call.input(0));
        call.require(
                x.rank() == 4
                        && call.input(1).rank() == 2
                        && call.input(1).dim(1).is(4)
                        && call.input(2).rank() == 1,
                "the inputs must be [n, channels, height, width], [regions, 4] and [regions]");
        Node images = b.coerce(call.input(2), 0, call.input(1).dim(0), () -> "RoiAlign: each region needs one image");
        b.addCheck(new IndexCheck(images, x.dim(0), "RoiAlign", /* fromEnd= */ false));
        boolean average = switch (call.text("mode", "avg")) {
            case "avg" -> true;
            case "max" -> false;
            default -> throw call.unknownChoice("mode");
        };
        ImageSampler sampler = new ImageSampler(call, x);
        List<Samples> samples = List.of(samples(call, 0, "output_height"), samples(call, 1, "output_width"));
        List<List<Tap>> taps = new ArrayList<>();
        for (Samples along : samples) {
            Node coordinate = along.coordinate();
            Node near = math.apply(
                    Fn.EQ,
                    coordinate,
                    math.apply(Fn.MIN, math.apply(Fn.MAX, coordinate, -1), x.dim(FIRST_SPATIAL + taps.size())));
            Node counts = math.apply(Fn.AND, near, along.used());
            taps.add(Lists.map(sampler.linear(sampler.clamped(coordinate, taps.size())), tap -> tap.onlyWhere(counts)));
        }
        Node values = sampler.sample(math.along(images, 0, POINT_RANK), taps, average ? Fn.ADD : Fn.MAX);
        List<Integer> bin = List.of(3, 4);
        Node count = math.along(math.mul(samples.get(0).count(), samples.get(1).count()), 0, 4);
        Node used = Reshaping.unsqueeze(
                b, math.apply(Fn.AND, samples.get(0).used(), samples.get(1).used()), POINT_RANK);
        Node pooled = average
                ? math.div(b.reduce(Combiner.SUM, values, bin), count)
                : b.reduce(Combiner.MAX, math.where(used, values, Double.NEGATIVE_INFINITY), bin);
        return b.cast(
                channelsFirst(b, math.where(math.above(count, 0), pooled, 0)),
                call.input(0).dtype());
    }

    private static Samples samples(Call call, int axis, String binCount) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        String mode =
                call.text("coordinate_transformation_mode", call.opset() < 16 ? "output_half_pixel" : "half_pixel");
        if (!mode.equals("half_pixel") && !mode.equals("output_half_pixel")) {
            throw call.unknownChoice("coordinate_transformation_mode");
        }
        boolean centred = mode.equals("half_pixel");
        Node scaled = math.mul(Types.widen(b, call.input(1)), call.real("spatial_scale", 1));
        Node boxes = centred ? math.add(scaled, -0.5) : scaled;
        Node start = math.along(Slicing.select(b, boxes, 1, 1 - axis), 0, POINT_RANK);
        Node length = math.sub(math.along(Slicing.select(b, boxes, 1, 3 - axis), 0, POINT_RANK), start);
        long bins = call.has(binCount) ? call.positive(binCount) : 1;
        Node binLength = math.div(centred ? length : math.apply(Fn.MAX, length, 1), (double) bins);
        long ratio = call.integer("sampling_ratio", 0);
        Node count =
                ratio > 0 ? b.filledLike(start, (double) ratio) : math.apply(Fn.MAX, math.apply(Fn.CEIL, binLength), 0);
        Size most = ratio > 0 ? Size.of(ratio) : largest(call, count);
        Node bin = math.along(b.cast(b.iota(Size.of(bins)), start.dtype()), 1 + axis, POINT_RANK);
        Node sample = math.along(b.cast(b.iota(most), start.dtype()), 3 + axis, POINT_RANK);
        Node withinBin = math.div(math.mul(math.add(sample, 0.5), binLength), count);
        return new Samples(
                math.add(math.add(start, math.mul(bin, binLength)), withinBin),
                count,
                math.apply(Fn.LT, sample, count));
    }

    static Size largest(Call call, Node counts) {
        GraphBuilder b = call.builder();
        Node largest = call.math()
                .apply(Fn.MAX, b.reduce(Combiner.MAX, b.cast(counts, DType.I64), GraphBuilder.allAxes(counts)), 1);
        return call.size(largest, "the count of samples");
    }

    /** Samples each patch, and multiplies the patches by the filters. */
    private static Node deformedConvolution(Call call) {
        GraphBuilder b = call.builder();
        Node weights = Types.widen(b, call.input(1, 3));
        Node patches = deformedPatches(call, weights.shape().subList(FIRST_SPATIAL, weights.rank()));
        Size groups = Size.of(ConvolutionOps.groups(call));
        List<Size> places = patches.shape().subList(3, patches.rank());
        Size depth = Size.product(weights.shape().subList(1, weights.rank()));
        Node filters = b.reshape(weights, List.of(groups, weights.dim(0).floorDiv(groups), depth));
        Node product = MatrixProducts.matmul(
                b, filters, b.reshape(patches, List.of(patches.dim(0), groups, depth, Size.product(places))));
        Node result = b.cast(
                b.reshape(product, Axes.append(List.of(patches.dim(0), weights.dim(0)), places)),
                call.input(0).dtype());
        return call.hasInput(3) ? Convolutions.addBias(b, call.operator(), result, call.input(3)) : result;
    }

    /** Returns [n, channels, taps, places...]. The channels that share their offsets are sampled as one image. */
    private static Node deformedPatches(Call call, List<Size> kernel) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node x = Types.widen(b, call.input(0, 3));
        List<WindowAxis> windows = WindowAttributes.over(call, x, kernel);
        int rank = windows.size();
        long groups = call.has("offset_group") ? call.positive("offset_group") : 1;
        Size images = x.dim(0).times(groups);
        List<Size> places = new ArrayList<>();
        for (WindowAxis window : windows) {
            Size padded =
                    x.dim(FIRST_SPATIAL + places.size()).plus(window.before()).plus(window.after());
            places.add(padded.minus(window.span()).floorDiv(window.stride()).plus(1));
        }
        List<Size> points = Axes.append(Axes.append(List.of(images), kernel), places);
        Size tapCount = Size.product(kernel);
        BiFunction<Integer, Size, Node> perPlace = (position, channels) ->
                Types.widen(b, call.input(position, Axes.append(List.of(x.dim(0), channels.times(groups)), places)));
        Node offsets = b.reshape(
                perPlace.apply(2, tapCount.times(rank)), Axes.append(List.of(images, tapCount, Size.of(rank)), places));
        ImageSampler sampler = new ImageSampler(
                call,
                b.reshape(
                        x,
                        Axes.with(Axes.with(x.shape(), 0, images), 1, x.dim(1).floorDiv(groups))));
        List<List<Tap>> taps = new ArrayList<>();
        for (WindowAxis window : windows) {
            int axis = taps.size();
            Node regular = math.add(
                    math.mul(b.iota(points, 1 + axis), (double) window.dilation()),
                    math.mul(b.iota(points, 1 + rank + axis), (double) window.stride()));
            Node coordinate = math.add(
                    b.cast(math.apply(Fn.SUB, regular, window.before()), x.dtype()),
                    b.reshape(Slicing.select(b, offsets, 2, axis), points));
            taps.add(Lists.map(sampler.linear(coordinate), tap -> sampler.within(tap, axis)));
        }
        Node samples = channelsFirst(b, sampler.sample(b.iota(points, 0), taps, Fn.ADD));
        if (call.hasInput(4)) {
            samples = math.mul(samples, Reshaping.unsqueeze(b, b.reshape(perPlace.apply(4, tapCount), points), 1));
        }
        return b.reshape(samples, Axes.append(List.of(x.dim(0), x.dim(1), tapCount), places));
    }

    static Node channelsFirst(GraphBuilder b, Node x) {
        return b.permute(x, Axes.splice(GraphBuilder.allAxes(x).subList(0, x.rank() - 1), 0, List.of(0, x.rank() - 1)));
    }
}
