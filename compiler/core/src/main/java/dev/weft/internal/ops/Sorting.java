package dev.weft.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.RoutineKind;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The operations that need elements in order. Sorts are stable, and NaN is the largest. Axes are resolved. */
public final class Sorting {
    /** Elements in order, and the i64 position that each had along the axis. */
    public record Sorted(Node values, Node positions) {}

    private Sorting() {}

    public static Sorted sort(GraphBuilder b, String operation, Node x, int axis, boolean descending) {
        return first(b, operation, x, axis, x.dim(axis), descending);
    }

    /** Returns the start of the sorted axis, at a cost that is linear in the rest. */
    public static Sorted first(GraphBuilder b, String operation, Node x, int axis, Size count, boolean descending) {
        Supplier<String> context = () -> operation + ": cannot take " + count + " elements from axis " + axis + " of "
                + x.shape() + ". Ask for no more than the axis has.";
        b.guards().requireAtMost(Size.ZERO, count, context);
        b.guards().requireAtMost(count, x.dim(axis), context);
        int last = x.rank() - 1;
        List<Node> results = b.routine(
                RoutineKind.SORT,
                Map.of(RoutineKind.COUNT, count, RoutineKind.DESCENDING, flag(descending)),
                List.of(b.swapAxes(toKeys(b, operation, x), axis, last)));
        return new Sorted(
                b.swapAxes(fromKeys(b, results.get(0), x.dtype()), axis, last), b.swapAxes(results.get(1), axis, last));
    }

    /** NumPy's median: the mean of the two middle elements where there are two, and NaN where there is a NaN. */
    public static Node median(GraphBuilder b, Node x, List<Integer> axes) {
        return Types.widened(b, "median", x, wide -> {
            if (axes.isEmpty()) {
                return wide;
            }
            List<Integer> kept = Axes.without(GraphBuilder.allAxes(x), axes);
            int last = kept.size();
            Node rows = Reshaping.flatten(b, b.permute(wide, Axes.append(kept, axes)), last, x.rank() - 1);
            Size length = rows.dim(last);
            b.guards()
                    .requireAtMost(
                            Size.ONE, length, () -> "median: the axes " + axes + " of " + x.shape() + " are empty");
            Node sorted = sort(b, "median", rows, last, false).values();
            Node largest = column(b, sorted, length.minus(1));
            Node middle =
                    midpoint(b, column(b, sorted, length.minus(1).floorDiv(2)), column(b, sorted, length.floorDiv(2)));
            return b.map(Fn.WHERE, Elementwise.isNaN(b, largest), largest, middle);
        });
    }

    /** A sorted vector serves values of any shape. Otherwise each row along the last axis serves the values' row. */
    public static Node search(GraphBuilder b, Node sorted, Node values, boolean afterEqual) {
        Types.requireSame("searchSorted", sorted, values);
        Supplier<String> context = () -> "searchSorted: cannot look up " + values.shape() + " in " + sorted.shape()
                + ". The sorted tensor must be a vector, or match the values on every axis but the last.";
        if (sorted.rank() == 0 || (sorted.rank() > 1 && sorted.rank() != values.rank())) {
            throw new InvalidInputException(context.get());
        }
        Node queries = sorted.rank() == 1 ? Reshaping.along(b, values, 0, 1) : values;
        int last = sorted.rank() - 1;
        Node rows = Broadcasting.exactly(b, sorted, Axes.with(queries.shape(), last, sorted.dim(last)), context);
        List<Node> places = b.routine(
                RoutineKind.SEARCH,
                Map.of(RoutineKind.AFTER_EQUAL, flag(afterEqual)),
                List.of(toKeys(b, "searchSorted", rows), toKeys(b, "searchSorted", queries)));
        return b.reshape(places.get(0), values.shape());
    }

    private static Node column(GraphBuilder b, Node rows, Size position) {
        int last = rows.rank() - 1;
        return Reshaping.squeeze(b, b.slice(rows, last, position, 1, Size.ONE), List.of(last));
    }

    /** Halving first would lose the smallest numbers, and adding first overflows with the largest. */
    private static Node midpoint(GraphBuilder b, Node low, Node high) {
        if (low == high) {
            return low;
        }
        Node sum = b.map(Fn.ADD, low, high);
        Node ofHalves = b.map(
                Fn.ADD, Elementwise.withNumber(b, Fn.MUL, low, 0.5), Elementwise.withNumber(b, Fn.MUL, high, 0.5));
        return b.map(Fn.WHERE, Elementwise.isInf(b, sum), ofHalves, Elementwise.withNumber(b, Fn.MUL, sum, 0.5));
    }

    /** Converts to a type that the routines take, keeping the order. */
    private static Node toKeys(GraphBuilder b, String operation, Node x) {
        Types.require(operation, x, !x.dtype().isComplex(), "real numbers");
        return switch (x.dtype()) {
            case BOOL, I8, I16, U8, U16 -> b.cast(x, DType.I32);
            case U32 -> b.cast(x, DType.I64);
            case U64 -> flipSign(b, b.bitcast(x, DType.I64));
            default -> Types.widen(b, x);
        };
    }

    private static Node fromKeys(GraphBuilder b, Node keys, DType type) {
        return type == DType.U64 ? b.bitcast(flipSign(b, keys), type) : b.cast(keys, type);
    }

    private static Node flipSign(GraphBuilder b, Node x) {
        return b.map(Fn.XOR, x, b.broadcast(b.constant(NdArray.scalar(Long.MIN_VALUE)), x.shape()));
    }

    private static Size flag(boolean value) {
        return value ? Size.ONE : Size.ZERO;
    }
}
