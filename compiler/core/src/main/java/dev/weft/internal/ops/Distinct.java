package dev.weft.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Loop;
import dev.weft.internal.graph.Node;
import dev.weft.internal.size.Size;
import java.util.List;

/**
 * The distinct slices along one axis, as three i64 vectors. All NaNs are equal, and so are both zeros.
 *
 * @param firsts for each distinct slice, the position at which it first occurs
 * @param inverse for each position, the number of its slice among the distinct ones
 * @param counts how often each distinct slice occurs
 */
public record Distinct(Node firsts, Node inverse, Node counts) {
    /** Finds the distinct slices of a resolved axis, in ascending order of their elements taken row-major. */
    public static Distinct along(GraphBuilder b, String operation, Node x, int axis) {
        Node keys = x.rank() == 1 ? x : ranksOfSlices(b, operation, x, axis);
        Size length = keys.dim(0);
        Sorting.Sorted sorted = Sorting.sort(b, operation, keys, 0, false);
        Node now = sorted.values();
        Node before = b.slice(b.pad(now, 0, Size.ONE, Size.ZERO, zero(b, now)), 0, Size.ZERO, 1, length);
        Node bothNaN = b.map(Fn.AND, Elementwise.isNaN(b, now), Elementwise.isNaN(b, before));
        Node differs = b.map(Fn.XOR, b.map(Fn.NE, now, before), bothNaN);
        Node opensRun = b.map(Fn.OR, differs, Elementwise.withNumber(b, Fn.EQ, b.iota(length), 0));

        Node starts = Filtering.positions(b, operation, opensRun);
        Node ends = b.slice(b.pad(starts, 0, Size.ZERO, Size.ONE, b.size(length)), 0, Size.ONE, 1, starts.dim(0));
        Node runsSoFar = Scans.scan(b, Combiner.SUM, b.cast(opensRun, DType.I64), 0, false, false);
        Node runs = Elementwise.withNumber(b, Fn.SUB, runsSoFar, 1);
        return new Distinct(
                take(b, sorted.positions(), starts),
                take(b, runs, undone(b, sorted.positions())),
                b.map(Fn.SUB, ends, starts));
    }

    /** Returns the same slices in the order in which they first occur. */
    public Distinct byFirstOccurrence(GraphBuilder b) {
        Sorting.Sorted met = Sorting.sort(b, "unique", firsts, 0, false);
        return new Distinct(
                met.values(), take(b, undone(b, met.positions()), inverse), take(b, counts, met.positions()));
    }

    /**
     * Returns a number for each slice that orders them. Each element becomes its rank among those in the same place of all
     * slices. Two ranks fit one i64, so each round of a loop halves the places.
     */
    private static Node ranksOfSlices(GraphBuilder b, String operation, Node x, int axis) {
        List<Integer> others = Axes.without(GraphBuilder.allAxes(x), List.of(axis));
        Node places = Reshaping.flatten(b, b.permute(x, Axes.append(others, List.of(axis))), 0, others.size() - 1);
        Node first = ranks(b, operation, places);
        Loop.Results joined = new Loop(b, List.of(first))
                .whileTrue(hasSeveralRows(b, first))
                .record(round -> {
                    Node next = ranks(b, operation, paired(b, round.carried().get(0)));
                    return new Loop.Next(hasSeveralRows(b, next), List.of(next), List.of());
                });
        // One row is left, or none if the slices are empty.
        return b.coerce(Reductions.sum(b, joined.carried().get(0), List.of(0)), 0, x.dim(axis), () -> operation);
    }

    private static Node ranks(GraphBuilder b, String operation, Node rows) {
        return Sorting.search(b, Sorting.sort(b, operation, rows, 1, false).values(), rows, false);
    }

    private static Node paired(GraphBuilder b, Node ranks) {
        Size pairs = ranks.dim(0).plus(1).floorDiv(2);
        Node padded = b.pad(ranks, 0, Size.ZERO, Size.ONE, zero(b, ranks));
        Node high = Elementwise.withNumber(b, Fn.MUL, b.slice(padded, 0, Size.ZERO, 2, pairs), 0x1p32);
        return b.map(Fn.ADD, high, b.slice(padded, 0, Size.ONE, 2, pairs));
    }

    private static Node hasSeveralRows(GraphBuilder b, Node x) {
        return b.map(Fn.LT, b.size(Size.ONE), b.size(x.dim(0)));
    }

    /** Returns the inverse of a permutation. A scatter would be quicker on the CPU, but far slower on a GPU. */
    private static Node undone(GraphBuilder b, Node permutation) {
        return Sorting.sort(b, "unique", permutation, 0, false).positions();
    }

    private static Node take(GraphBuilder b, Node vector, Node positions) {
        return Indexing.takeUnchecked(b, vector, 0, positions);
    }

    private static Node zero(GraphBuilder b, Node model) {
        return b.constant(NdArray.scalar(model.dtype(), 0L));
    }
}
