package dev.weft.onnx.internal.ops;

import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Elementwise;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Arithmetic;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.List;
import java.util.function.UnaryOperator;

/** Pooling, as reductions over a view of windows. Unlike the DSL's, ONNX's padding may differ between the ends. */
final class PoolingOps {
    private static final int FIRST_SPATIAL = WindowAxis.FIRST_SPATIAL;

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
            List<Integer> axes = ReductionOps.axesFrom(x, FIRST_SPATIAL);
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
        Node values = windows(call, x, Combiner.MAX);
        List<Integer> taps = ReductionOps.axesFrom(values, x.rank());
        Node hits = math.apply(
                Fn.OR,
                math.apply(Fn.EQ, values, b.unreduce(peaks, taps, values.shape())),
                Elementwise.isNaN(b, values));
        Node positions = windows(call, b.reshape(b.iota(x.type().count()), x.shape()), Combiner.MIN);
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
        GraphBuilder b = call.builder();
        Arithmetic math = call.math();
        Node zero = math.number(x, 0);
        Node one = math.number(x, 1);
        boolean countsPadding = call.flag("count_include_pad", false);
        Node counts = one;
        int axis = FIRST_SPATIAL;
        for (WindowAxis window : geometry(call, x)) {
            boolean padded = !window.before().is(0) || !window.after().is(0);
            if (isCeiled(call) || (padded && !countsPadding)) {
                // What overhangs the padding is never counted.
                Node line = slide(
                        call, b.broadcast(one, List.of(x.dim(axis))), 0, window, countsPadding ? one : zero, zero);
                counts = math.mul(counts, math.along(b.reduce(Combiner.SUM, line, List.of(1)), axis, x.rank()));
            } else {
                counts = math.apply(Fn.MUL, counts, window.taps());
            }
            axis++;
        }
        return math.div(pool(call, Combiner.SUM, x), call.statics().folded(counts));
    }

    private static Node norm(Call call, Node x, UnaryOperator<Node> sum) {
        Arithmetic math = call.math();
        int p = call.has("p") ? (int) call.positive("p") : 2;
        Node total = sum.apply(Elementwise.powi(call.builder(), math.apply(Fn.ABS, x), p));
        return p == 2 ? math.apply(Fn.SQRT, total) : math.apply(Fn.POW, total, 1.0 / p);
    }

    private static Node global(Call call, Combiner combiner, Node x) {
        List<Integer> axes = ReductionOps.axesFrom(x, FIRST_SPATIAL);
        return Reductions.keepDims(call.builder(), call.builder().reduce(combiner, x, axes), axes);
    }

    private static Node pool(Call call, Combiner combiner, Node x) {
        Node windows = windows(call, x, combiner);
        return call.builder().reduce(combiner, windows, ReductionOps.axesFrom(windows, x.rank()));
    }

    /** Adds an axis for the taps along each spatial one, padding with what the combiner ignores. */
    private static Node windows(Call call, Node x, Combiner combiner) {
        Node fill = call.builder().constant(combiner.identity(x.dtype()));
        Node windows = x;
        int axis = FIRST_SPATIAL;
        for (WindowAxis window : geometry(call, x)) {
            windows = slide(call, windows, axis++, window, fill, fill);
        }
        return windows;
    }

    private static Node slide(Call call, Node x, int axis, WindowAxis window, Node paddingFill, Node overhangFill) {
        GraphBuilder b = call.builder();
        Op.Window view = new Op.Window(axis, window.taps(), window.stride(), window.dilation());
        Node padded = b.pad(x, axis, window.before(), window.after(), paddingFill);
        if (!isCeiled(call)) {
            return b.add(view, padded);
        }
        Size fitting =
                padded.dim(axis).minus(window.span()).ceilDiv(window.stride()).plus(1);
        Size startingBeforeTheEnd = x.dim(axis).plus(window.before()).ceilDiv(window.stride());
        Size count = fitting.min(startingBeforeTheEnd);
        Size overhang = window.covered(count).minus(padded.dim(axis)).max(Size.ZERO);
        return b.slice(b.add(view, b.pad(padded, axis, Size.ZERO, overhang, overhangFill)), axis, Size.ZERO, 1, count);
    }

    private static boolean isCeiled(Call call) {
        return call.flag("ceil_mode", false) && !WindowAxis.autoPad(call).startsWith("SAME");
    }

    private static List<WindowAxis> geometry(Call call, Node x) {
        call.require(call.has("kernel_shape"), "attribute 'kernel_shape' is missing");
        List<Long> kernel = WindowAxis.perAxis(call, "kernel_shape", x.rank() - FIRST_SPATIAL, 1);
        return WindowAxis.over(call, x, kernel.stream().map(Size::of).toList());
    }

    private static Node widened(Call call, UnaryOperator<Node> pooling) {
        return Types.widened(call.builder(), call.operator(), call.input(0, 3), pooling);
    }
}
