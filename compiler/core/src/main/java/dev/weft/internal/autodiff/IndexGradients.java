package dev.weft.internal.autodiff;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Types;

/** The gradients of gathers and scatters. The forward node's index check covers the indices that they use again. */
final class IndexGradients extends Formulas {
    IndexGradients(GraphBuilder b) {
        super(b);
    }

    Node gather(Node y, Node g) {
        return addInto(y.operand(0), y.op(Op.Gather.class).axis(), y.operand(1), g);
    }

    /** Returns zeros like the model, with each value added at its index. */
    Node addInto(Node model, int axis, Node indices, Node values) {
        if (indices.dim(axis).is(1) && !isTable(model)) {
            // One index to a lane, as a label is, makes a comparison that fuses into whatever follows.
            // A table keeps the scatter, in which an optimiser finds its SparseGradient.
            Node position = Indexing.fromStart(b, indices, model.dim(axis));
            Node hit = equal(b.iota(model.shape(), axis), b.expand(position, model.shape()));
            return onlyWhere(hit, b.expand(values, model.shape()));
        }
        // A scatter rounds after each addition, and many small 16-bit shares would vanish.
        Node wide = Types.widen(b, values);
        Node zeros = b.zeros(new TensorType(wide.dtype(), model.shape()));
        return b.cast(b.add(new Op.Scatter(axis, Combiner.SUM), zeros, indices, wide), model.dtype());
    }

    private static boolean isTable(Node node) {
        Node source = node;
        while (source.kind() == Kind.CAST || GraphBuilder.isAlias(source)) {
            source = source.operand(0);
        }
        return source.kind() == Kind.STATE;
    }

    Node scatter(Node y, int position, Node g) {
        Op.Scatter op = y.op(Op.Scatter.class);
        Places places = new Places(b, op.axis(), y.operand(1), position == 0);
        return switch (op.combiner()) {
            case SUM -> places.read(g);
            case REPLACE -> replaced(y, places, g);
            case MAX, MIN -> extreme(y, places, g);
            case PRODUCT -> mul(places.read(g), productOfOthers(y, places));
        };
    }

    /** Only the last value to reach a place has any effect. The data counts as arriving before every update. */
    private Node replaced(Node y, Places places, Node g) {
        Node dataTurn = b.broadcast(b.constant(NdArray.scalar(-1L)), y.shape());
        Node updateTurn = b.iota(places.indices.shape(), places.axis);
        Node lastTurn = places.read(places.combine(Combiner.REPLACE, dataTurn, updateTurn));
        return onlyWhere(equal(places.own(dataTurn, updateTurn), lastTurn), places.read(g));
    }

    private Node extreme(Node y, Places places, Node g) {
        Node dataWins = attains(y.operand(0), y);
        Node updateWins = attains(y.operand(2), places.gather(y));
        Node wide = Types.widen(b, g);
        Node winners = places.combine(Combiner.SUM, b.cast(dataWins, wide.dtype()), b.cast(updateWins, wide.dtype()));
        return onlyWhere(places.own(dataWins, updateWins), places.read(b.cast(div(wide, winners), g.dtype())));
    }

    /**
     * Dividing leaves out any factor but a zero. A lone zero leaves the other factors; one of two leaves them times the
     * other zero, which matters to the gradient's gradient.
     */
    private Node productOfOthers(Node y, Places places) {
        Node data = y.operand(0);
        Node updates = y.operand(2);
        Node dataZeros = equal(data, 0);
        Node updateZeros = equal(updates, 0);
        Node own = places.own(data, updates);
        Node zeroCount =
                places.read(places.combine(Combiner.SUM, b.cast(dataZeros, DType.I64), b.cast(updateZeros, DType.I64)));
        Node zeroSum =
                places.read(places.combine(Combiner.SUM, onlyWhere(dataZeros, data), onlyWhere(updateZeros, updates)));
        Node rest = places.read(
                places.combine(Combiner.PRODUCT, replace(dataZeros, 1, data), replace(updateZeros, 1, updates)));
        Node otherZeros = replace(equal(zeroCount, 1), 1, onlyWhere(equal(zeroCount, 2), sub(zeroSum, own)));
        Node isZero = equal(own, 0);
        return where(isZero, mul(rest, otherZeros), div(places.read(y), replace(isZero, 1, own)));
    }

    /** The places of a scatter's result, as seen from the operand whose gradient is wanted: data or updates. */
    private record Places(GraphBuilder b, int axis, Node indices, boolean fromData) {
        Node own(Node ofData, Node ofUpdates) {
            return fromData ? ofData : ofUpdates;
        }

        /** Returns, for each of the operand's elements, the value at the place where it lands. */
        Node read(Node byPlace) {
            return fromData ? byPlace : gather(byPlace);
        }

        Node gather(Node byPlace) {
            return b.add(new Op.Gather(axis), byPlace, indices);
        }

        Node combine(Combiner combiner, Node data, Node updates) {
            return b.add(new Op.Scatter(axis, combiner), data, indices, updates);
        }
    }
}
