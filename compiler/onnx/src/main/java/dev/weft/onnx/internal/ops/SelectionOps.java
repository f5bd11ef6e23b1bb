package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.RoutineKind;
import dev.weft.internal.ops.Distinct;
import dev.weft.internal.ops.Filtering;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Sorting;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.List;
import java.util.Map;

/** The operators that choose elements by their values. */
final class SelectionOps {
    private static final Size TWO = Size.of(2);

    private SelectionOps() {}

    static void register(OperatorTable table) {
        table.addMultiple("TopK", SelectionOps::topK);
        table.add("NonZero", SelectionOps::nonZero);
        table.add("Compress", SelectionOps::compress);
        table.addMultiple("Unique", SelectionOps::unique);
        table.add("NonMaxSuppression", SelectionOps::suppress);
    }

    /** Any order will do where {@code sorted} is 0. */
    private static List<Node> topK(Call call) {
        Node x = call.input(0, 1);
        Size count = call.has("k") ? Size.of(call.integer("k")) : call.size(call.scalarInput(1), "K");
        Sorting.Sorted first =
                Sorting.first(call.builder(), call.operator(), x, call.axis(x, -1), count, call.flag("largest", true));
        return List.of(first.values(), first.positions());
    }

    /** As in ONNX Runtime, a scalar counts as a vector of one element. */
    private static Node nonZero(Call call) {
        Node x = call.input(0);
        return Filtering.nonZero(
                call.builder(), call.operator(), x.rank() == 0 ? Filtering.flat(call.builder(), x) : x);
    }

    /** The condition may be shorter than the axis, or longer. What has no partner is dropped. */
    private static Node compress(Call call) {
        GraphBuilder b = call.builder();
        Node x = alongAxisOrFlat(call);
        int axis = call.axis(x, 0);
        Node condition = Filtering.flat(b, call.input(1));
        Node mask = b.slice(condition, 0, Size.ZERO, 1, condition.dim(0).min(x.dim(axis)));
        return Indexing.takeUnchecked(b, x, axis, Filtering.positions(b, call.operator(), mask));
    }

    private static List<Node> unique(Call call) {
        GraphBuilder b = call.builder();
        Node x = alongAxisOrFlat(call);
        int axis = call.axis(x, 0);
        Distinct ascending = Distinct.along(b, call.operator(), x, axis);
        Distinct found = call.flag("sorted", true) ? ascending : ascending.byFirstOccurrence(b);
        return List.of(
                Indexing.takeUnchecked(b, x, axis, found.firsts()), found.firsts(), found.inverse(), found.counts());
    }

    private static Node alongAxisOrFlat(Call call) {
        return call.has("axis") ? call.input(0) : Filtering.flat(call.builder(), call.input(0));
    }

    /** Gives a row of image, class and box for each box that is kept. */
    private static Node suppress(Call call) {
        GraphBuilder b = call.builder();
        Node scores = b.cast(call.input(1), DType.F32);
        call.require(scores.rank() == 3, "the scores must be [images, classes, boxes]");
        Node boxes = b.cast(call.input(0, List.of(scores.dim(0), scores.dim(2), Size.of(4))), DType.F32);
        Node limit = scalarOr(call, 2, NdArray.scalar(0L));
        Size most = call.statics()
                .constant(limit)
                .map(value -> scores.dim(2).min(Size.of(Math.max(0, Math.min(value.getLong(0), Integer.MAX_VALUE)))))
                .orElse(scores.dim(2));
        List<Node> operands = List.of(
                corners(call, boxes),
                scores,
                limit,
                scalarOr(call, 3, NdArray.scalar(0f)),
                scalarOr(call, 4, NdArray.scalar(Float.NaN)));
        Node chosen = b.routine(RoutineKind.SUPPRESS, Map.of(RoutineKind.COUNT, most), operands)
                .get(0);

        Node isBox = call.math().above(chosen, -1);
        Node places = b.slice(Filtering.nonZero(b, call.operator(), isBox), 0, Size.ZERO, 1, TWO);
        Node numbers = b.cast(Filtering.select(b, call.operator(), chosen, isBox), DType.I64);
        return b.swapAxes(b.concat(List.of(places, Reshaping.unsqueeze(b, numbers, 0)), 0), 0, 1);
    }

    /** Turns a centre and a size, or any two opposite corners, into the low corner and the high one. */
    private static Node corners(Call call, Node boxes) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node first = b.slice(boxes, 2, Size.ZERO, 1, TWO);
        Node second = b.slice(boxes, 2, TWO, 1, TWO);
        Node half = math.mul(second, 0.5);
        return b.concat(
                call.flag("center_point_box", false)
                        ? List.of(math.sub(first, half), math.add(first, half))
                        : List.of(math.apply(Fn.MIN, first, second), math.apply(Fn.MAX, first, second)),
                2);
    }

    private static Node scalarOr(Call call, int position, NdArray fallback) {
        GraphBuilder b = call.builder();
        return call.hasInput(position) ? b.cast(call.scalarInput(position), fallback.dtype()) : b.constant(fallback);
    }
}
