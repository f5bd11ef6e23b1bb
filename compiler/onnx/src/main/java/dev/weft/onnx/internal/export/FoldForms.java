package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.write.Edge;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Reductions and scans. */
final class FoldForms {
    private FoldForms() {}

    static Shaped reduce(Translator t, Node node) {
        Op.Reduce reduce = node.op(Op.Reduce.class);
        OnnxEmitter e = t.e;
        Edge x = t.edge(node.operand(0));
        Edge axes = e.longs(reduce.axes());
        Edge reduced = switch (reduce.combiner()) {
            case SUM -> e.applyTo(x, "ReduceSum", axes);
            case PRODUCT -> e.applyTo(x, "ReduceProd", axes);
            default ->
                identityIfEmpty(
                        t, node, extreme(e, reduce.combiner() == Combiner.MAX ? "ReduceMax" : "ReduceMin", x, axes));
        };
        return new Shaped(reduced, keptShape(node));
    }

    /** ONNX Runtime gives 0 as the extreme of no integers, which would make {@code all} of an empty axis false. */
    private static Edge identityIfEmpty(Translator t, Node reduction, Edge extreme) {
        Op.Reduce reduce = reduction.op(Op.Reduce.class);
        Size count = Size.product(Lists.map(reduce.axes(), reduction.operand(0)::dim));
        if (reduction.dtype().isFloat() || Size.ONE.isAtMost(count)) {
            return extreme;
        }
        Edge identity = t.e.constant(reduce.combiner().identity(reduction.dtype()));
        return t.e.where(t.e.apply("Equal", t.sizes.of(count), 0), identity, extreme);
    }

    /** Returns the shape of a reduction's operand, with length 1 on the reduced axes. */
    static List<Size> keptShape(Node reduction) {
        List<Size> shape = new ArrayList<>(reduction.operand(0).shape());
        reduction.op(Op.Reduce.class).axes().forEach(axis -> shape.set(axis, Size.ONE));
        return shape;
    }

    /** ONNX has only the running sum. The others combine each element with the one 1, 2, 4 and so on places before it. */
    static Edge scan(Translator t, Node node) {
        Op.Scan scan = node.op(Op.Scan.class);
        Edge x = t.e.widen(t.edge(node.operand(0)));
        if (scan.combiner() == Combiner.SUM) {
            return t.e.cast(t.e.applyTo(x, "CumSum", t.e.integer(DType.I64, scan.axis())), node.dtype());
        }
        Size length = node.dim(scan.axis());
        Edge positions = t.sizes.iota(length);
        List<Size> column = Axes.with(Collections.nCopies(node.rank() - scan.axis(), Size.ONE), 0, length);
        Edge scanned = Doubling.upTo(t, length, new Shaped(x, node.shape()), (body, partial, distance) -> {
            OnnxEmitter e = body.e;
            Edge before = e.apply("Sub", positions, distance);
            Edge earlier = e.applyTo(partial, "Gather", Map.of("axis", scan.axis()), before);
            Edge complete = body.sizes.reshape(e.apply("Less", before, 0), List.of(length), column);
            return e.where(complete, partial, MapForms.binary(e, scan.combiner().fn(), earlier, partial));
        });
        return t.e.cast(scanned, node.dtype());
    }

    /** Runtimes pass over a NaN, so it is looked for apart. */
    private static Edge extreme(OnnxEmitter e, String operator, Edge x, Edge axes) {
        if (x.dtype().isFloat()) {
            Edge hasNaN = extreme(e, "ReduceMax", e.apply("IsNaN", x), axes);
            return e.where(hasNaN, Double.NaN, e.applyTo(x, operator, axes));
        }
        if (KernelTypes.carrier(operator, x.dtype()) == DType.I64) {
            return extremeOfLongs(e, operator, x, axes);
        }
        // The extreme of no elements is that of the wider type, which must become this type's.
        DType carrier = KernelTypes.carrier(operator, x.dtype());
        Edge wide = e.applyTo(e.cast(x, carrier), operator, axes);
        if (carrier == x.dtype()) {
            return wide;
        }
        boolean largest = operator.equals("ReduceMax");
        long identity =
                (largest ? Combiner.MAX : Combiner.MIN).identity(x.dtype()).getLong(0);
        return e.cast(e.apply(largest ? "Max" : "Min", wide, e.integer(carrier, identity)), x.dtype());
    }

    /** ONNX Runtime misorders 64-bit integers beyond 2^31, so this compares their high halves, and then their low ones. */
    private static Edge extremeOfLongs(OnnxEmitter e, String operator, Edge x, Edge axes) {
        UnaryOperator<Edge> flipSign = half -> e.apply("BitwiseXor", half, e.integer(half.dtype(), Integer.MIN_VALUE));
        Edge low = flipSign.apply(e.cast(x, DType.I32));
        UnaryOperator<Edge> unsignedLow =
                lows -> e.cast(e.cast(flipSign.apply(e.applyTo(lows, operator, axes)), DType.U32), x.dtype());
        if (x.dtype() == DType.U32) {
            return unsignedLow.apply(low);
        }
        UnaryOperator<Edge> ordered = x.dtype() == DType.U64 ? flipSign : UnaryOperator.identity();
        Edge shifted = e.apply(
                "BitShift", Map.of("direction", "RIGHT"), e.cast(x, DType.U64), e.integer(DType.U64, Integer.SIZE));
        Edge high = ordered.apply(e.cast(shifted, DType.I32));
        Edge best = e.applyTo(high, operator, axes);
        Edge loser = e.integer(DType.I32, operator.equals("ReduceMax") ? Integer.MIN_VALUE : Integer.MAX_VALUE);
        Edge top = e.apply("Mul", e.cast(ordered.apply(best), x.dtype()), 0x1p32);
        return e.apply("Add", top, unsignedLow.apply(e.where(e.apply("Equal", high, best), low, loser)));
    }
}
