package dev.weft.onnx.internal.ops;

import static dev.weft.internal.ops.Convolutions.FIRST_SPATIAL;

import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Elementwise;
import dev.weft.internal.ops.PoolWindows;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.ops.Types;
import dev.weft.internal.ops.WindowAxis;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Arithmetic;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.List;
import java.util.function.UnaryOperator;

/** Pooling, as reductions over a view of windows. Unlike the DSL's, ONNX's padding may differ between the ends. */
final class PoolingOps {
    private PoolingOps() {}

    static void register(OperatorTable table) {
        table.addMultiple("MaxPool", PoolingOps::max);
        table.add("AveragePool", call -> widened(call, x -> average(call, x)));
        table.add("LpPool", call -> widened(call, x -> norm(call, x, powers -> pool(call, Combiner.SUM, powers))));
        table.add("GlobalMaxPool", call -> global(call, Combiner.MAX, call.input(0, 2)));
        table.add(
                "GlobalLpPool",
                call -> widened(call, x -> norm(call, x, powers -> global(call, Combiner.SUM, powers))));
        table.add("GlobalAveragePool", call -> {
            Node x = call.input(0, 2);
            List<Integer> axes = Axes.from(x, FIRST_SPATIAL);
            return Reductions.keepDims(call.builder(), Reductions.mean(call.builder(), x, axes), axes);
        });
    }

    private static List<Node> max(Call call) {
        Node x = call.input(0, 3);
        Node peaks = pool(call, Combiner.MAX, x);
        return call.wantsOutput(1) ? List.of(peaks, positionsOf(call, x, peaks)) : List.of(peaks);
    }

    /** Returns the position in the whole tensor of the first element in each window that equals its peak. */
    private static Node positionsOf(Call call, Node x, Node peaks) {
        GraphBuilder b = call.builder();
        Arithmetic math = call.math();
        PoolWindows windows = windows(call, x);
        Node values = windows.view(b, Combiner.MAX, x);
        List<Integer> taps = Axes.from(values, x.rank());
        Node hits = math.apply(
                Fn.OR,
                math.apply(Fn.EQ, values, b.unreduce(peaks, taps, values.shape())),
                Elementwise.isNaN(b, values));
        Node positions = windows.view(b, Combiner.MIN, b.reshape(b.iota(x.type().count()), x.shape()));
        Node first = b.reduce(Combiner.MIN, math.where(hits, positions, Double.POSITIVE_INFINITY), taps);
        if (!call.flag("storage_order", false)) {
            return first;
        }
        Node remaining = first;
        Node reversed = math.number(first, 0);
        for (int axis = x.rank() - 1; axis >= FIRST_SPATIAL; axis--) {
            reversed = math.add(math.apply(Fn.MUL, reversed, x.dim(axis)), math.apply(Fn.MOD, remaining, x.dim(axis)));
            remaining = math.apply(Fn.FLOOR_DIV, remaining, x.dim(axis));
        }
        return math.add(
                math.apply(Fn.MUL, remaining, Size.product(x.shape().subList(FIRST_SPATIAL, x.rank()))), reversed);
    }

    private static Node average(Call call, Node x) {
        Node counts = windows(call, x).counts(call.builder(), x, call.flag("count_include_pad", false));
        return call.math().div(pool(call, Combiner.SUM, x), call.statics().folded(counts));
    }

    private static Node norm(Call call, Node x, UnaryOperator<Node> sum) {
        Arithmetic math = call.math();
        int p = call.has("p") ? (int) call.positive("p") : 2;
        Node total = sum.apply(Elementwise.powi(call.builder(), math.apply(Fn.ABS, x), p));
        return p == 2 ? math.apply(Fn.SQRT, total) : math.apply(Fn.POW, total, 1.0 / p);
    }

    private static Node global(Call call, Combiner combiner, Node x) {
        List<Integer> axes = Axes.from(x, FIRST_SPATIAL);
        return Reductions.keepDims(call.builder(), call.builder().reduce(combiner, x, axes), axes);
    }

    private static Node pool(Call call, Combiner combiner, Node x) {
        return windows(call, x).reduce(call.builder(), combiner, x);
    }

    private static PoolWindows windows(Call call, Node x) {
        call.require(call.has("kernel_shape"), "attribute 'kernel_shape' is missing");
        List<Long> kernel = WindowAttributes.perAxis(call, "kernel_shape", x.rank() - FIRST_SPATIAL, 1);
        List<WindowAxis> axes =
                WindowAttributes.over(call, x, kernel.stream().map(Size::of).toList());
        return new PoolWindows(
                axes,
                call.flag("ceil_mode", false) && !WindowAttributes.autoPad(call).startsWith("SAME"));
    }

    private static Node widened(Call call, UnaryOperator<Node> pooling) {
        return Types.widened(call.builder(), call.operator(), call.input(0, 3), pooling);
    }
}
