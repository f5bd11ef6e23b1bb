package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Indexing;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.DataSizes;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.SliceBounds;

/** One axis of a {@code Slice} whose bounds or step are data. The graph clips them, and the run reads what it gets. */
final class DataSlice {
    private final Call call;
    private final GraphBuilder b;
    private final NodeMath math;
    private final Node x;
    private final int axis;
    private final Node length;
    private final Node step;
    private final Node forwards;

    DataSlice(Call call, Node x, int axis, Node step) {
        this.call = call;
        this.b = call.builder();
        this.math = call.math();
        this.x = x;
        this.axis = axis;
        this.length = b.size(x.dim(axis));
        this.step = call.statics().simplify(saturated(step));
        this.forwards = call.statics().simplify(math.above(this.step, 0));
    }

    Node between(Node start, Node end) {
        DataSizes sizes = call.dataSizes();
        sizes.require(math.apply(Fn.NE, step, 0), "Slice: a step is 0");
        Node last = math.add(length, -1);
        Node first = math.apply(Fn.MIN, math.apply(Fn.MAX, position(start), 0), choose(length, last));
        Node backEnd = math.where(math.below(saturated(end), SliceBounds.LARGEST), position(end), -1);
        Node span = choose(
                math.sub(math.apply(Fn.MIN, position(end), length), first),
                math.sub(first, math.apply(Fn.MAX, backEnd, -1)));
        Node stride = math.apply(Fn.ABS, step);
        Node count = math.apply(Fn.FLOOR_DIV, math.add(span, math.add(stride, -1)), stride);
        Node positions = math.add(math.mul(b.iota(sizes.count(math.apply(Fn.MAX, count, 0))), step), first);
        // A gather needs only the count on the host, where a view would need the start too.
        return Indexing.takeUnchecked(b, x, axis, positions);
    }

    private Node choose(Node ifForwards, Node ifBackwards) {
        return call.statics()
                .constant(forwards)
                .map(known -> known.getLong(0) != 0 ? ifForwards : ifBackwards)
                .orElseGet(() -> math.where(forwards, ifForwards, ifBackwards));
    }

    private Node position(Node bound) {
        return Indexing.fromStart(b, saturated(bound), x.dim(axis));
    }

    private Node saturated(Node scalar) {
        return math.clamp(b.cast(scalar, DType.I64), -SliceBounds.LARGEST, SliceBounds.LARGEST);
    }
}
