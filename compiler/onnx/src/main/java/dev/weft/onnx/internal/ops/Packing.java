package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.ModelValue;
import dev.weft.onnx.internal.lower.ModelValue.Packed;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.NotStaticException;
import java.util.ArrayList;
import java.util.List;

/** Operations on {@linkplain Packed sequences whose length a run decides}. */
final class Packing {
    private final Call call;
    private final GraphBuilder b;
    private final NodeMath math;

    Packing(Call call) {
        this.call = call;
        this.b = call.builder();
        this.math = call.math();
    }

    static boolean isEmptyList(ModelValue sequence) {
        return sequence instanceof ModelValue.Sequence list && list.elements().isEmpty();
    }

    /** Returns a sequence in packed form. An empty list has none, as nothing says what its elements would be. */
    Packed of(ModelValue sequence) {
        if (sequence instanceof ModelValue.Sequence list && !list.elements().isEmpty()) {
            return join(Lists.map(list.elements(), this::single));
        }
        if (sequence instanceof Packed packed) {
            return packed;
        }
        throw call.invalid(isEmptyList(sequence) ? "the sequence is empty" : "a sequence is needed");
    }

    Packed single(Node element) {
        return ofRows(Reshaping.unsqueeze(b, element, 0));
    }

    /** Returns the sequence of a tensor's slices along its first axis. */
    Packed ofRows(Node rows) {
        Node shape = call.statics().vector(rows.shape().subList(1, rows.rank()));
        return new Packed(rows, b.broadcast(shape, List.of(rows.dim(0), shape.dim(0))));
    }

    /** Returns an empty sequence to which elements like those of a packed tensor can be added. */
    Packed emptyLike(TensorType padded) {
        List<Size> shape =
                Lists.map(Axes.with(padded.shape(), 0, Size.ZERO), size -> b.isSizeFromData(size) ? Size.ZERO : size);
        return ofRows(b.broadcast(zero(padded.dtype()), shape));
    }

    /** Returns the elements of the sequences, one after another. */
    Packed join(List<Packed> parts) {
        List<Node> padded = Lists.map(parts, Packed::padded);
        Node first = padded.get(0);
        if (!Lists.all(padded, part -> part.rank() == first.rank())) {
            throw NotStaticException.of(
                    "the tensors differ in rank, so each position",
                    b.concat(Lists.map(parts, part -> Reshaping.flatten(b, part.shapes(), 0, 1)), 0));
        }
        for (int i = 1; i < first.rank(); i++) {
            int axis = i;
            List<Size> lengths = Lists.distinct(Lists.map(padded, part -> part.dim(axis)));
            if (lengths.size() > 1) {
                Size widest = call.dataSizes().read(b.size(lengths.stream().reduce(Size.ZERO, Size::max)));
                padded = Lists.map(
                        padded, part -> b.pad(part, axis, Size.ZERO, widest.minus(part.dim(axis)), zero(part.dtype())));
            }
        }
        return new Packed(Reshaping.concat(b, padded, 0), b.concat(Lists.map(parts, Packed::shapes), 0));
    }

    Packed extended(ModelValue sequence, Packed more) {
        return isEmptyList(sequence) ? more : join(List.of(of(sequence), more));
    }

    Packed range(Packed sequence, Size start, Size end) {
        return new Packed(
                Slicing.range(b, call.operator(), sequence.padded(), 0, start, end),
                Slicing.range(b, call.operator(), sequence.shapes(), 0, start, end));
    }

    Node at(Packed sequence, Node position) {
        Node element = Indexing.take(b, call.operator(), sequence.padded(), 0, position);
        Node shape = Indexing.takeUnchecked(b, sequence.shapes(), 0, position);
        for (int axis = 0; axis < element.rank(); axis++) {
            if (isRagged(sequence, axis)) {
                element =
                        b.slice(element, axis, Size.ZERO, 1, call.dataSizes().count(Slicing.select(b, shape, 0, axis)));
            }
        }
        return element;
    }

    /** Joins the elements along a new axis. */
    Node stack(Packed sequence, int axis) {
        return moveFirstAxis(unpadded(sequence, -1), axis);
    }

    /** Joins the elements along an axis that they have. */
    Node concat(Packed sequence, int axis) {
        Node beside = moveFirstAxis(unpadded(sequence, axis), axis);
        Node joined = Reshaping.flatten(b, beside, axis, axis + 1);
        if (!isRagged(sequence, axis)) {
            return joined;
        }
        // Each real position writes its number where it belongs, and all the padding writes to one place beyond the
        // end.
        Node lengths = Slicing.select(b, sequence.shapes(), 1, axis);
        Size total = call.dataSizes().count(Reductions.sum(b, lengths, List.of(0)));
        Node offsets = b.iota(beside.dim(axis + 1));
        Node real = math.apply(Fn.LT, offsets, Reshaping.unsqueeze(b, lengths, 1));
        Node places = Reshaping.flatten(b, math.where(real, math.add(starts(lengths), offsets), b.size(total)), 0, 1);
        Node sources = b.add(new Op.Scatter(0, Combiner.REPLACE), b.iota(total.plus(1)), places, b.iota(places.dim(0)));
        return Indexing.takeUnchecked(b, joined, axis, b.slice(sources, 0, Size.ZERO, 1, total));
    }

    /** Cuts an axis into pieces of the lengths in an i64 vector. */
    Packed split(Node x, int axis, Node lengths) {
        Node adding = math.apply(Fn.EQ, Reductions.sum(b, lengths, List.of(0)), x.dim(axis));
        Node sound = math.apply(Fn.AND, adding, Reductions.all(b, math.above(lengths, -1), List.of(0)));
        call.dataSizes()
                .require(sound, call.operator() + ": the lengths must add up to the axis, and none be negative");
        Size widest = call.dataSizes().read(math.apply(Fn.MIN, largest(lengths), x.dim(axis)));
        Node sources = math.apply(
                Fn.MIN, math.add(starts(lengths), b.iota(widest)), x.dim(axis).minus(1));
        Packed even = ofRows(toFirstAxis(Indexing.takeUnchecked(b, x, axis, sources), axis));
        Node isCut = math.apply(Fn.EQ, b.iota(Size.of(x.rank())), axis);
        return new Packed(even.padded(), math.where(isCut, Reshaping.unsqueeze(b, lengths, 1), even.shapes()));
    }

    Node toFirstAxis(Node x, int axis) {
        return b.permute(x, Axes.append(List.of(axis), Axes.without(GraphBuilder.allAxes(x), List.of(axis))));
    }

    Node moveFirstAxis(Node x, int axis) {
        List<Integer> order = new ArrayList<>(Axes.from(x, 1));
        order.add(axis, 0);
        return b.permute(x, order);
    }

    /** Drops the padding of all the elements' axes but one, along which they must therefore be equally long. */
    private Node unpadded(Packed sequence, int exception) {
        Node rows = sequence.padded();
        for (int axis = 0; axis < rows.rank() - 1; axis++) {
            if (axis != exception && isRagged(sequence, axis)) {
                Node lengths = Slicing.select(b, sequence.shapes(), 1, axis);
                Node common = largest(lengths);
                call.dataSizes()
                        .require(
                                Reductions.all(b, math.apply(Fn.EQ, lengths, common), List.of(0)),
                                call.operator() + ": the tensors differ along axis " + axis);
                rows = b.slice(rows, axis + 1, Size.ZERO, 1, call.dataSizes().count(common));
            }
        }
        return rows;
    }

    private boolean isRagged(Packed sequence, int axis) {
        return b.isSizeFromData(sequence.padded().dim(axis + 1));
    }

    /** Returns where each piece starts, as a column. */
    private Node starts(Node lengths) {
        return Reshaping.unsqueeze(b, math.sub(b.add(new Op.Scan(Combiner.SUM, 0), lengths), lengths), 1);
    }

    private Node largest(Node lengths) {
        return Reductions.max(b, b.pad(lengths, 0, Size.ONE, Size.ZERO, zero(DType.I64)), List.of(0));
    }

    private Node zero(DType type) {
        return b.constant(NdArray.scalar(type, 0L));
    }
}
