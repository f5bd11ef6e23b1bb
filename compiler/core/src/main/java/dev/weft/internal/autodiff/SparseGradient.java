package dev.weft.internal.autodiff;

import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Sorting;
import dev.weft.internal.size.Size;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * The gradient of a table that is only gathered from, as the rows that were touched. It is read off the dense gradient's nodes,
 * which then go unused: scatters into zeros, and sums, casts and multiples of those. The same steps are taken on the rows alone,
 * so these have the dense gradient's bits.
 *
 * <p>There is a row for each index, repeated or not, so that no size depends on the data.
 *
 * @param axis the table's axis that counts its rows
 * @param positions the indices, counted from the start and sorted
 * @param sums for each position its row's gradient, or zeros where it repeats an earlier one
 * @param rows as the sums, with the gradient at the repeats too
 */
public record SparseGradient(int axis, Node positions, Node sums, Node rows) {
    /** Returns the rows of a gradient, unless it may be other than zero elsewhere. */
    public static Optional<SparseGradient> of(GraphBuilder b, Node gradient) {
        SortedSet<Node> steps = new TreeSet<>(Comparator.comparingInt(Node::id));
        Deque<Node> pending = new ArrayDeque<>(List.of(gradient));
        while (!pending.isEmpty()) {
            Node node = pending.pop();
            if (steps.add(node) && !addsRowsToZeros(node)) {
                List<Node> sources = zeroWhereTheseAre(node);
                if (sources.isEmpty()) {
                    return Optional.empty();
                }
                pending.addAll(sources);
            }
        }
        List<Node> scatters = Lists.filter(List.copyOf(steps), node -> node.kind() == Kind.SCATTER);
        return Lists.all(
                        scatters, scatter -> scatter.op().equals(scatters.get(0).op()))
                ? Optional.of(onRows(b, steps, scatters))
                : Optional.empty();
    }

    /** Returns the touched rows of a tensor like the table. */
    public Node read(GraphBuilder b, Node table) {
        return Indexing.takeUnchecked(b, table, axis, positions);
    }

    /** Returns a tensor like the table with its touched rows replaced. Repeats must agree. */
    public Node write(GraphBuilder b, Node table, Node newRows) {
        return b.add(new Op.Scatter(axis, Combiner.REPLACE), table, spread(b, positions, axis, newRows), newRows);
    }

    private static SparseGradient onRows(GraphBuilder b, SortedSet<Node> steps, List<Node> scatters) {
        int axis = scatters.get(0).op(Op.Scatter.class).axis();
        Node all = b.concat(Lists.map(scatters, scatter -> positionsOf(b, scatter, axis)), 0);
        Node sorted = Sorting.sort(b, "a sparse gradient", all, 0, false).values();
        List<Size> shape = Axes.with(steps.last().shape(), axis, all.dim(0));
        Map<Node, Node> small = new HashMap<>();
        for (Node step : steps) {
            if (step.kind() == Kind.SCATTER) {
                Node places = Sorting.search(b, sorted, positionsOf(b, step, axis), false);
                Node zeros = b.broadcast(repeated(step.operand(0)), shape);
                small.put(step, b.add(step.op(), zeros, spread(b, places, axis, step.operand(2)), step.operand(2)));
            } else {
                List<Node> operands = Lists.map(
                        step.operands(), x -> steps.contains(x) ? small.get(x) : b.broadcast(repeated(x), shape));
                small.put(step, GraphBuilder.isAlias(step) ? operands.get(0) : b.add(step.op(), operands));
            }
        }
        Node sums = Objects.requireNonNull(small.get(steps.last()));
        Node firsts = Sorting.search(b, sorted, sorted, false);
        return new SparseGradient(axis, sorted, sums, Indexing.takeUnchecked(b, sums, axis, firsts));
    }

    private static Node positionsOf(GraphBuilder b, Node scatter, int axis) {
        Node line = line(scatter.operand(1));
        return Indexing.fromStart(b, b.reshape(line, List.of(line.dim(axis))), scatter.dim(axis));
    }

    private static Node spread(GraphBuilder b, Node vector, int axis, Node model) {
        return b.expand(Reshaping.along(b, vector, axis, model.rank()), model.shape());
    }

    private static boolean addsRowsToZeros(Node node) {
        if (!(node.op() instanceof Op.Scatter scatter) || scatter.combiner() != Combiner.SUM) {
            return false;
        }
        Node indices = node.operand(1);
        return isZero(repeated(node.operand(0)))
                && line(indices).dim(scatter.axis()).equals(indices.dim(scatter.axis()))
                && line(indices).type().count().equals(indices.dim(scatter.axis()));
    }

    /** Returns the operands whose being zero makes an element zero, or none if the node is no such function. */
    private static List<Node> zeroWhereTheseAre(Node node) {
        if (GraphBuilder.isAlias(node) || node.kind() == Kind.CAST || node.is(Fn.ADD) || node.is(Fn.NEG)) {
            return node.operands();
        }
        if ((node.is(Fn.MUL) || node.is(Fn.DIV)) && repeated(node.operand(1)).rank() == 0) {
            return List.of(node.operand(0));
        }
        return node.is(Fn.MUL) && repeated(node.operand(0)).rank() == 0 ? List.of(node.operand(1)) : List.of();
    }

    private static boolean isZero(Node node) {
        return node.op().equals(new Op.Constant(NdArray.zeros(node.dtype())));
    }

    private static Node line(Node indices) {
        return indices.kind() == Kind.EXPAND ? indices.operand(0) : indices;
    }

    /** Returns the scalar that a node is a broadcast of, if it is one. */
    private static Node repeated(Node node) {
        Node source = node;
        while (source.rank() > 0 && (source.kind() == Kind.EXPAND || source.kind() == Kind.RESHAPE)) {
            source = source.operand(0);
        }
        return source;
    }
}
