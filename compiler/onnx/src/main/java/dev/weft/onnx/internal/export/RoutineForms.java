package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.RoutineKind;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.write.Edge;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Sorting, searching, Fourier transforms and the other routines. */
final class RoutineForms {
    private RoutineForms() {}

    static List<Shaped> of(Translator t, Node node) {
        Op.Routine op = node.op(Op.Routine.class);
        List<Edge> results = switch (op.routine()) {
            case SORT -> sort(t, op, node.operand(0));
            case SEARCH -> List.of(search(t, op, node.operand(0), node.operand(1)));
            case COMPACT -> List.of(compact(t, op, node.operand(0)));
            case FOURIER, REAL_FOURIER -> fourier(t, node);
            case SUPPRESS -> List.of(suppress(t, op, node));
            case FOREST -> List.of(ForestForm.of(t, node));
        };
        return IntStream.range(0, results.size())
                .mapToObj(i -> Translator.whole(node.results().get(i), results.get(i)))
                .toList();
    }

    /** TopK is stable, but has no place for NaN. That becomes infinity, and something else must tell the two apart. */
    private static List<Edge> sort(Translator t, Op.Routine op, Node rows) {
        OnnxEmitter e = t.e;
        boolean descending = op.flag(RoutineKind.DESCENDING);
        BiFunction<Edge, Size, Edge> order =
                (keys, count) -> topPositions(t, new Shaped(keys, rows.shape()), count, descending);
        Edge x = t.edge(rows);
        Size count = op.option(RoutineKind.COUNT);
        Edge positions;
        if (x.dtype() == DType.F64) {
            Edge byNaN = order.apply(e.cast(e.apply("IsNaN", x), DType.I32), rows.dim(-1));
            positions = take(e, byNaN, order.apply(take(e, withoutNaN(e, x), byNaN), count));
        } else if (x.dtype() == DType.F32) {
            positions = order.apply(withoutNaN(e, e.apply("Min", e.cast(x, DType.F64), Double.MAX_VALUE)), count);
        } else {
            positions = order.apply(x, count);
        }
        return List.of(take(e, x, positions), positions);
    }

    /** ONNX Runtime's TopK crashes if there are no rows, so it then gets one of zeros. */
    private static Edge topPositions(Translator t, Shaped keys, Size count, boolean descending) {
        OnnxEmitter e = t.e;
        List<Size> leading = keys.shape().subList(0, keys.shape().size() - 1);
        Size rows = Size.product(leading);
        Edge matrix = t.sizes.reshape(
                keys.edge(), keys.shape(), List.of(rows, keys.shape().get(leading.size())));
        Size spare = Size.ONE.minus(rows).max(Size.ZERO);
        Edge padded = ViewForms.pad(t, matrix, List.of(Size.ZERO, Size.ZERO, spare, Size.ZERO), e.number(matrix, 0));
        Map<String, Object> order = Map.of("largest", descending ? 1 : 0);
        Edge positions = e.emitAll(
                        "TopK", order, List.of(padded, t.sizes.of(count)), List.of(matrix.dtype(), DType.I64))
                .get(1);
        Edge real = spare.is(0) ? positions : e.applyTo(positions, "Slice", e.longs(0), t.sizes.of(rows));
        return t.sizes.reshape(real, List.of(rows, count), Axes.append(leading, List.of(count)));
    }

    /** A binary search, in which each round may add half as much to the answer as the one before. */
    private static Edge search(Translator t, Op.Routine op, Node rows, Node queries) {
        Size length = rows.dim(-1);
        Edge keys = t.edge(rows);
        Edge wanted = t.edge(queries);
        Edge end = t.sizes.scalar(length);
        Shaped one = new Shaped(t.sizes.scalar(Size.ONE), List.of());
        Edge span = Doubling.upTo(t, length.plus(1), one, (body, state, distance) -> distance);
        Shaped none = new Shaped(t.sizes.filled(NdArray.scalar(0L), queries.shape()), queries.shape());
        return Doubling.upTo(t, length.plus(1), none, (body, found, distance) -> {
            OnnxEmitter e = body.e;
            Edge tried = e.apply("Min", e.apply("Add", found, e.apply("Div", span, distance)), end);
            Edge key = take(e, keys, e.apply("Sub", tried, 1));
            return op.flag(RoutineKind.AFTER_EQUAL)
                    ? e.where(precedes(e, wanted, key), found, tried)
                    : e.where(precedes(e, key, wanted), tried, found);
        });
    }

    private static Edge compact(Translator t, Op.Routine op, Node flags) {
        OnnxEmitter e = t.e;
        Size count = op.option(RoutineKind.COUNT);
        Edge found = e.applyTo(e.emit("NonZero", Map.of(), DType.I64, t.edge(flags)), "Squeeze", e.longs(0));
        Edge padded = e.concat(List.of(found, t.sizes.filled(NdArray.scalar(0L), List.of(count))), 0);
        return e.applyTo(padded, "Slice", e.longs(0), t.sizes.of(count));
    }

    /** With three axes, every version of DFT transforms the middle one by default. */
    private static List<Edge> fourier(Translator t, Node node) {
        OnnxEmitter e = t.e;
        Node real = node.operand(0);
        List<Size> rows = List.of(Size.product(real.shape().subList(0, real.rank() - 1)), real.dim(-1), Size.ONE);
        Edge signal = e.concat(Lists.map(node.operands(), part -> t.edge(part, rows)), 2);
        // In f32, runtimes lose digits on lengths that are no power of two.
        Edge wide = e.apply("DFT", Map.of("onesided", node.operands().size() == 1 ? 1 : 0), e.cast(signal, DType.F64));
        return Lists.map(List.of(0, 1), i -> {
            Edge part = e.applyTo(e.cast(wide, real.dtype()), "Gather", Map.of("axis", 2), e.longs(i));
            return t.sizes.reshape(part, node.results().get(i).shape());
        });
    }

    /** The operator lists its boxes image by image and class by class, and each goes to its place in that run. */
    private static Edge suppress(Translator t, Op.Routine op, Node node) {
        OnnxEmitter e = t.e;
        List<Edge> operands = Lists.map(node.operands(), t::edge);
        List<Size> shape = node.results().get(0).shape();
        Edge limit = e.apply("Min", operands.get(2), t.sizes.of(op.option(RoutineKind.COUNT)));
        Edge lowest = e.where(e.apply("IsNaN", operands.get(4)), Double.NEGATIVE_INFINITY, operands.get(4));
        Edge kept = e.emit(
                "NonMaxSuppression",
                Map.of(),
                DType.I64,
                operands.get(0),
                operands.get(1),
                limit,
                operands.get(3),
                lowest);
        IntFunction<Edge> column = i -> e.applyTo(kept, "Gather", Map.of("axis", 1), e.integer(DType.I64, i));
        Edge run = e.apply("Add", e.apply("Mul", column.apply(0), t.sizes.of(shape.get(1))), column.apply(1));
        Edge ones = e.applyTo(e.number(run, 1), "Expand", e.emit("Shape", Map.of(), DType.I64, run));
        Edge zeros = t.sizes.filled(NdArray.scalar(0L), List.of(shape.get(0).times(shape.get(1))));
        Edge lengths = e.apply("ScatterElements", Map.of("reduction", "add"), zeros, run, ones);
        UnaryOperator<Edge> sumBefore = x -> e.applyTo(x, "CumSum", Map.of("exclusive", 1), e.number(run, 0));
        Edge rank = e.apply("Sub", sumBefore.apply(ones), e.applyTo(sumBefore.apply(lengths), "Gather", run));
        Edge places = e.apply("Add", e.apply("Mul", run, t.sizes.of(shape.get(2))), rank);
        Edge empty = t.sizes.filled(NdArray.scalar(-1L), List.of(Size.product(shape)));
        return t.sizes.reshape(e.cast(e.apply("ScatterElements", empty, places, column.apply(2)), DType.I32), shape);
    }

    /** Compares as keys are ordered, with NaN the largest. */
    private static Edge precedes(OnnxEmitter e, Edge a, Edge b) {
        Edge less = e.apply("Less", a, b);
        if (!a.dtype().isFloat()) {
            return less;
        }
        return e.apply("Or", less, e.apply("And", e.apply("IsNaN", b), e.apply("Not", e.apply("IsNaN", a))));
    }

    private static Edge withoutNaN(OnnxEmitter e, Edge x) {
        return e.where(e.apply("IsNaN", x), Double.POSITIVE_INFINITY, x);
    }

    private static Edge take(OnnxEmitter e, Edge rows, Edge positions) {
        return e.applyTo(rows, "GatherElements", Map.of("axis", -1), positions);
    }
}
