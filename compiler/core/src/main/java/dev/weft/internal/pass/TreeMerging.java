package dev.weft.internal.pass;

import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.Forest;
import dev.weft.internal.graph.ForestBuilder;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.RoutineKind;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes one forest of a sum of single trees. Exporters write an isolation forest or a bagged model tree by tree, each on its own
 * choice of columns and with a formula after it. That formula is worked out here, once for each leaf.
 */
final class TreeMerging {
    /** A tree that reads these columns of a matrix as its features. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Term(LeafTable table, Node matrix, long[] columns) {}

    private final Map<Node, LeafTable> tables = new HashMap<>();

    /** The sums that are no part of a larger one. All terms of one have the same matrix. */
    private final Map<Node, List<Term>> sums = new HashMap<>();

    private TreeMerging() {}

    static IrGraph run(IrGraph graph) {
        if (Lists.filter(graph.nodes(), node -> node.kind() == Kind.ROUTINE).size() < 2) {
            return graph;
        }
        TreeMerging merging = new TreeMerging();
        graph.nodes().forEach(merging::visit);
        return merging.sums.isEmpty() ? graph : merging.rewrite(graph);
    }

    private void visit(Node node) {
        LeafTable table = LeafTable.of(node, tables);
        if (table != null) {
            tables.put(node, table);
        } else if (node.op() instanceof Op.Apply apply
                && apply.fn() == Fn.ADD
                && node.dtype().isFloat()) {
            List<Term> left = termsOf(node.operand(0));
            List<Term> right = termsOf(node.operand(1));
            if (left != null && right != null && left != right && left.get(0).matrix == right.get(0).matrix) {
                node.operands().forEach(sums::remove);
                left.addAll(right);
                sums.put(node, left);
            }
        }
    }

    private @Nullable List<Term> termsOf(Node node) {
        LeafTable table = tables.get(node);
        return table == null ? sums.get(node) : new ArrayList<>(List.of(term(table)));
    }

    private static Term term(LeafTable table) {
        Node rows = table.routine().operand(0);
        long[] chosen = chosenColumns(rows);
        return chosen == null
                ? new Term(
                        table,
                        rows,
                        LongStream.range(0, table.tree().features()).toArray())
                : new Term(table, rows.operand(0), chosen);
    }

    /** Returns the columns, if the node takes the same ones from each row of a matrix. */
    private static long @Nullable [] chosenColumns(Node rows) {
        if (!(rows.op() instanceof Op.Gather gather)
                || gather.axis() != 1
                || !rows.operand(0).dim(1).isConstant()) {
            return null;
        }
        Node line = Splats.unexpanded(rows.operand(1));
        Node source = line.kind() == Kind.RESHAPE ? line.operand(0) : line;
        if (!line.shape().equals(List.of(Size.ONE, rows.dim(1))) || !(source.op() instanceof Op.Constant indices)) {
            return null;
        }
        long[] columns = indices.value().toLongArray();
        long width = Math.min(rows.operand(0).dim(1).constant(), Integer.MAX_VALUE);
        return Arrays.stream(columns).allMatch(column -> column >= 0 && column < width) ? columns : null;
    }

    private IrGraph rewrite(IrGraph graph) {
        Map<Node, Node> copies = new HashMap<>();
        return GraphRewriter.rewrite(graph, (builder, node, operands) -> {
            List<Term> terms = sums.get(node);
            Node copy = terms == null
                    ? builder.add(node.op(), operands)
                    : votes(builder, node, Objects.requireNonNull(copies.get(terms.get(0).matrix)), merged(terms));
            copies.put(node, copy);
            return copy;
        });
    }

    private static Node votes(GraphBuilder b, Node sum, Node matrix, long[] words) {
        List<Node> operands = List.of(matrix, b.constant(NdArray.of(words, words.length)));
        Node votes = b.routine(RoutineKind.FOREST, Map.of(Forest.COLUMNS, Size.ONE), operands)
                .get(0);
        return b.reshape(b.cast(votes, sum.dtype()), sum.shape());
    }

    private static long[] merged(List<Term> terms) {
        int leaves = terms.stream().mapToInt(term -> term.table.tree().leaves()).reduce(0, Math::addExact);
        ForestBuilder builder = new ForestBuilder(leaves, 1, 1, Forest.Vote.SUM);
        int[] roots = new int[terms.size()];
        int firstSplit = 0;
        int firstLeaf = 0;
        for (int i = 0; i < roots.length; i++) {
            roots[i] = copy(terms.get(i), firstSplit, firstLeaf, builder);
            firstSplit += terms.get(i).table.tree().splits();
            firstLeaf += terms.get(i).table.tree().leaves();
        }
        return builder.build(roots);
    }

    /** Returns the copy's root. */
    private static int copy(Term term, int firstSplit, int firstLeaf, ForestBuilder builder) {
        Forest tree = term.table.tree();
        IntUnaryOperator moved = node -> node < 0 ? node - firstLeaf : node + firstSplit;
        for (int leaf = 0; leaf < tree.leaves(); leaf++) {
            builder.vote(firstLeaf + leaf, 0, term.table.values().getDouble(leaf));
        }
        for (int split = 0; split < tree.splits(); split++) {
            builder.atMost(
                    (int) term.columns[tree.feature(split)],
                    tree.threshold(split),
                    tree.passesMissing(split),
                    moved.applyAsInt(tree.whenTrue(split)),
                    moved.applyAsInt(tree.whenFalse(split)));
        }
        return moved.applyAsInt(tree.root(0));
    }
}
