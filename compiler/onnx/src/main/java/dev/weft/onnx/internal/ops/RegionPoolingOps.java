package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.List;

/** {@code MaxRoiPool}: the largest pixel in each bin of each region. Every bin reads as many pixels as the largest has. */
final class RegionPoolingOps {
    /** The points are [regions, rows, columns, pixels down, pixels across]. */
    private static final int POINT_RANK = 5;

    /** The pixels that are read along one axis, and whether the bin has any. A short bin reads its last pixel again. */
    private record Bins(Node pixels, Node filled) {}

    private RegionPoolingOps() {}

    static void register(OperatorTable table) {
        table.add("MaxRoiPool", RegionPoolingOps::maxRoiPool);
    }

    private static Node maxRoiPool(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node x = Types.widen(b, call.input(0));
        Node regions = Types.widen(b, call.input(1));
        call.require(
                x.rank() == 4 && regions.rank() == 2 && regions.dim(1).is(5),
                "the inputs must be [n, channels, height, width] and [regions, 5]");
        List<Long> grid = call.integers("pooled_shape").orElse(List.of());
        call.require(grid.size() == 2 && grid.get(0) > 0 && grid.get(1) > 0, "pooled_shape must be two positive sizes");
        Node images = b.cast(Slicing.select(b, regions, 1, 0), DType.I64);
        b.addCheck(new IndexCheck(images, x.dim(0), "MaxRoiPool", /* fromEnd= */ false));
        Bins down = bins(call, regions, 0, grid.get(0));
        Bins across = bins(call, regions, 1, grid.get(1));
        ImageSampler sampler = new ImageSampler(call, x);
        Node values = sampler.sample(
                math.along(images, 0, POINT_RANK),
                List.of(sampler.nearest(down.pixels()), sampler.nearest(across.pixels())),
                Fn.MAX);
        Node filled = Reshaping.squeeze(b, math.apply(Fn.AND, down.filled(), across.filled()), List.of(4));
        Node pooled = math.where(filled, b.reduce(Combiner.MAX, values, List.of(3, 4)), 0);
        return b.cast(SamplingOps.channelsFirst(b, pooled), call.input(0).dtype());
    }

    private static Bins bins(Call call, Node regions, int axis, long count) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node first = corner(call, regions, 2 - axis);
        Node length = math.apply(Fn.MAX, math.add(math.sub(corner(call, regions, 4 - axis), first), 1), 1);
        Node each = math.apply(Fn.DIV, length, b.filledLike(length, (double) count));
        Node bin = math.along(b.cast(b.iota(Size.of(count)), first.dtype()), 1 + axis, POINT_RANK);
        Node start = math.apply(Fn.MAX, math.add(math.apply(Fn.FLOOR, math.mul(bin, each)), first), 0);
        Node end = math.apply(
                Fn.MIN,
                math.add(math.apply(Fn.CEIL, math.mul(math.add(bin, 1), each)), first),
                call.input(0).dim(2 + axis));
        Node steps = b.cast(b.iota(SamplingOps.largest(call, math.sub(end, start))), first.dtype());
        Node pixels = math.apply(Fn.MIN, math.add(start, math.along(steps, 3 + axis, POINT_RANK)), math.add(end, -1));
        return new Bins(pixels, math.apply(Fn.LT, start, end));
    }

    /** Returns a column of the regions in whole pixels. Halves go away from zero. */
    private static Node corner(Call call, Node regions, int column) {
        NodeMath math = call.math();
        Node exact = math.mul(Slicing.select(call.builder(), regions, 1, column), call.real("spatial_scale", 1));
        Node whole = math.apply(Fn.FLOOR, math.add(math.apply(Fn.ABS, exact), 0.5));
        return math.along(math.where(math.below(exact, 0), math.apply(Fn.NEG, whole), whole), 0, POINT_RANK);
    }
}
