package dev.weft.onnx.internal.ops;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Gathers and scatters. Every index that a model supplies is checked when it runs. */
final class IndexingOps {
    private IndexingOps() {}

    static void register(OperatorTable table) {
        table.add("Gather", IndexingOps::gather);
        table.add("GatherElements", IndexingOps::gatherElements);
        table.add("GatherND", IndexingOps::gatherNd);
        table.add("Scatter", IndexingOps::scatterElements);
        table.add("ScatterElements", IndexingOps::scatterElements);
        table.add("ScatterND", IndexingOps::scatterNd);
    }

    private static Node gather(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0);
        Node indices = call.input(1);
        int axis = call.axis(x, 0);
        Optional<NdArray> single =
                indices.dtype().isInteger() && indices.type().count().is(1)
                        ? call.statics().constant(indices)
                        : Optional.empty();
        if (single.isEmpty()) {
            return Indexing.take(b, "Gather", x, axis, indices);
        }
        return b.reshape(
                Slicing.select(b, x, axis, single.get().getLong(0)), Axes.splice(x.shape(), axis, indices.shape()));
    }

    private static Node gatherElements(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0);
        Node indices = call.input(1);
        int axis = call.axis(x, 0);
        call.require(indices.rank() == x.rank(), "data and indices differ in rank");
        for (int other : Axes.without(GraphBuilder.allAxes(x), List.of(axis))) {
            x = b.slice(x, other, Size.ZERO, 1, indices.dim(other));
        }
        return Indexing.takeAlongAxis(b, x, axis, indices);
    }

    private static Node gatherNd(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0, 1);
        Node indices = call.input(1, 1);
        long batchAxes = call.integer("batch_dims", 0);
        call.require(batchAxes >= 0 && batchAxes < Math.min(x.rank(), indices.rank()), "batch_dims is " + batchAxes);
        int first = (int) batchAxes;
        List<Size> batch = x.shape().subList(0, first);
        Node fitted = Broadcasting.exactly(
                b,
                indices,
                Axes.append(batch, indices.shape().subList(first, indices.rank())),
                () -> "GatherND: the batch sizes of " + x.shape() + " and " + indices.shape() + " differ");
        Node rows = rowNumbers(call, x, fitted, first);
        int end = first + (int) indices.dim(-1).constant();
        List<Size> row = x.shape().subList(end, x.rank());
        Size count = Size.product(rows.shape().subList(first, rows.rank()));
        Node table = b.reshape(
                x, List.of(Size.product(batch), Size.product(x.shape().subList(first, end)), Size.product(row)));
        Node picks =
                b.expand(b.reshape(rows, List.of(table.dim(0), count, Size.ONE)), Axes.with(table.shape(), 1, count));
        return b.reshape(b.add(new Op.Gather(1), table, picks), Axes.append(rows.shape(), row));
    }

    private static Node scatterNd(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0, 1);
        Node indices = call.input(1, 1);
        Node rows = rowNumbers(call, x, indices, 0);
        int end = (int) indices.dim(-1).constant();
        List<Size> row = x.shape().subList(end, x.rank());
        Node updates = updates(call, Axes.append(rows.shape(), row));
        Node table = b.reshape(x, List.of(Size.product(x.shape().subList(0, end)), Size.product(row)));
        List<Size> written = Axes.with(table.shape(), 0, rows.type().count());
        Node picks = b.expand(b.reshape(rows, Axes.with(written, 1, Size.ONE)), written);
        return b.reshape(
                b.add(new Op.Scatter(0, combiner(call)), table, picks, b.reshape(updates, written)), x.shape());
    }

    /** Joins the last axis of the indices, which addresses the data's axes from the first on, into one position. */
    private static Node rowNumbers(Call call, Node x, Node indices, int firstAxis) {
        GraphBuilder b = call.builder();
        Size depth = indices.dim(-1);
        call.require(
                depth.isConstant() && depth.constant() >= 1 && depth.constant() <= x.rank() - firstAxis,
                "the indices' last axis must have a fixed size that the data's rank allows");
        List<Node> coordinates = new ArrayList<>();
        for (int i = 0; i < depth.constant(); i++) {
            coordinates.add(checked(call, Slicing.select(b, indices, indices.rank() - 1, i), x.dim(firstAxis + i)));
        }
        return rowMajor(call, coordinates, x.shape().subList(firstAxis, x.rank()));
    }

    private static Node scatterElements(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0);
        Node indices = call.input(1);
        int axis = call.axis(x, 0);
        call.require(indices.rank() == x.rank(), "data and indices differ in rank");
        Node updates = updates(call, indices.shape());
        if (indices.shape().equals(Axes.with(x.shape(), axis, indices.dim(axis)))) {
            return Indexing.scatter(b, call.operator(), combiner(call), x, axis, indices, updates);
        }
        // The indices cover only a corner of the data, which the primitive does not allow, so address it flat.
        List<Node> coordinates = new ArrayList<>();
        for (int other : GraphBuilder.allAxes(x)) {
            if (other != axis) {
                b.guards()
                        .requireAtMost(
                                indices.dim(other),
                                x.dim(other),
                                () -> call.operator() + ": indices " + indices.shape() + " exceed the data "
                                        + x.shape());
            }
            coordinates.add(other == axis ? checked(call, indices, x.dim(axis)) : b.iota(indices.shape(), other));
        }
        Node positions = rowMajor(call, coordinates, x.shape());
        return b.reshape(
                b.add(new Op.Scatter(0, combiner(call)), flat(b, x), flat(b, positions), flat(b, updates)), x.shape());
    }

    private static Node updates(Call call, List<Size> shape) {
        Node updates = call.input(2);
        return Broadcasting.exactly(
                call.builder(),
                updates,
                shape,
                () -> call.operator() + ": the updates are " + updates.shape() + " and must be " + shape);
    }

    private static Node checked(Call call, Node indices, Size length) {
        Indexing.check(call.builder(), call.operator(), indices, length);
        return Indexing.fromStart(call.builder(), indices, length);
    }

    private static Node rowMajor(Call call, List<Node> coordinates, List<Size> shape) {
        Node position = coordinates.get(0);
        for (int axis = 1; axis < coordinates.size(); axis++) {
            position = call.math().add(call.math().apply(Fn.MUL, position, shape.get(axis)), coordinates.get(axis));
        }
        return position;
    }

    private static Node flat(GraphBuilder b, Node x) {
        return b.reshape(x, List.of(x.type().count()));
    }

    private static Combiner combiner(Call call) {
        return switch (call.text("reduction", "none")) {
            case "none" -> Combiner.REPLACE;
            case "add" -> Combiner.SUM;
            case "mul" -> Combiner.PRODUCT;
            case "max" -> Combiner.MAX;
            case "min" -> Combiner.MIN;
            default -> throw call.unknownChoice("reduction");
        };
    }
}
