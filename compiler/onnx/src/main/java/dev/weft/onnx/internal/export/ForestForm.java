package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Forest;
import dev.weft.internal.graph.Node;
import dev.weft.onnx.internal.write.Edge;
import dev.weft.onnx.internal.write.StoredTensor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.DoubleStream;

/** A forest as a TreeEnsembleRegressor, whose votes are f32. */
final class ForestForm {
    /** Stands for a leaf without votes. */
    private static final int BLANK = Integer.MIN_VALUE;

    private record Split(int tree, int id, int feature, double threshold, boolean passesMissing, int yes, int no) {}

    private record Vote(int tree, int id, int column, double weight) {}

    private final Forest forest;
    private final double[] values;

    /** All nodes, tree by tree and each root first. A leaf has no children. */
    private final List<Split> nodes = new ArrayList<>();

    private final List<Vote> votes = new ArrayList<>();

    private ForestForm(Forest forest) {
        this.forest = forest;
        this.values = forest.values();
        for (int tree = 0; tree < forest.trees(); tree++) {
            addTree(tree);
        }
    }

    static Edge of(Translator t, Node node) {
        NdArray words = InitialiserState.valueOf(node.operand(1));
        if (words == null) {
            return t.refuse("a forest whose trees are no constant", DType.F64);
        }
        Edge rows = t.edge(node.operand(0));
        ForestForm form = new ForestForm(Forest.of(words.toLongArray()));
        Edge votes = t.e.emit("ai.onnx.ml.TreeEnsembleRegressor", form.attributes(rows.dtype()), DType.F32, rows);
        return t.e.cast(votes, DType.F64);
    }

    /**
     * Numbers the nodes in the order in which they are met. ONNX Runtime lets splits share only the child that a row takes when
     * it passes, so any other shared child is reached through a split that every row passes.
     */
    private void addTree(int tree) {
        Map<Integer, Integer> parents = parentCounts(forest.root(tree));
        Map<Integer, Integer> ids = new HashMap<>();
        List<Integer> met = new ArrayList<>(List.of(forest.root(tree)));
        BitSet detours = new BitSet();
        IntUnaryOperator fresh = node -> {
            met.add(node);
            return met.size() - 1;
        };
        IntUnaryOperator shared =
                node -> node < 0 ? fresh.applyAsInt(node) : ids.computeIfAbsent(node, fresh::applyAsInt);
        for (int id = 0; id < met.size(); id++) {
            int node = met.get(id);
            if (detours.get(id)) {
                nodes.add(new Split(
                        tree, id, 0, Double.POSITIVE_INFINITY, true, shared.applyAsInt(node), fresh.applyAsInt(BLANK)));
            } else if (node < 0) {
                addLeaf(tree, id, node);
            } else {
                int failing = forest.whenFalse(node);
                int no = fresh.applyAsInt(failing);
                detours.set(no, parents.getOrDefault(failing, 0) > 1);
                int yes = shared.applyAsInt(forest.whenTrue(node));
                nodes.add(new Split(
                        tree, id, forest.feature(node), forest.threshold(node), forest.passesMissing(node), yes, no));
            }
        }
    }

    private void addLeaf(int tree, int id, int node) {
        nodes.add(new Split(tree, id, 0, 0, false, 0, 0));
        for (int i = 0; node != BLANK && i < forest.width(); i++) {
            double weight = values[~node * forest.width() + i];
            if (weight != forest.vote().identity() || votes.isEmpty()) {
                votes.add(new Vote(tree, id, forest.firstColumn(~node) + i, weight));
            }
        }
    }

    private Map<Integer, Integer> parentCounts(int root) {
        Map<Integer, Integer> parents = new HashMap<>();
        Deque<Integer> pending = new ArrayDeque<>(List.of(root));
        while (!pending.isEmpty()) {
            int node = pending.pop();
            if (node >= 0 && parents.merge(node, 1, Integer::sum) == 1) {
                pending.add(forest.whenTrue(node));
                pending.add(forest.whenFalse(node));
            }
        }
        return parents;
    }

    private Map<String, Object> attributes(DType rowType) {
        Map<String, Object> attributes = new HashMap<>();
        attributes.put("n_targets", forest.columns());
        attributes.put(
                "aggregate_function",
                switch (forest.vote()) {
                    case SUM -> "SUM";
                    case LEAST -> "MIN";
                    case GREATEST -> "MAX";
                });
        attributes.put("nodes_treeids", Lists.map(nodes, Split::tree));
        attributes.put("nodes_nodeids", Lists.map(nodes, Split::id));
        attributes.put("nodes_featureids", Lists.map(nodes, Split::feature));
        attributes.put("nodes_truenodeids", Lists.map(nodes, Split::yes));
        attributes.put("nodes_falsenodeids", Lists.map(nodes, Split::no));
        attributes.put("nodes_missing_value_tracks_true", Lists.map(nodes, node -> node.passesMissing() ? 1 : 0));
        attributes.put(
                "nodes_modes",
                nodes.stream()
                        .map(node -> node.no() == 0 ? "LEAF" : "BRANCH_LEQ")
                        .toArray(String[]::new));
        attributes.put("target_treeids", Lists.map(votes, Vote::tree));
        attributes.put("target_nodeids", Lists.map(votes, Vote::id));
        attributes.put("target_ids", Lists.map(votes, Vote::column));
        DoubleStream thresholds = nodes.stream().mapToDouble(Split::threshold);
        putNumbers(
                attributes,
                "nodes_values",
                rowType,
                rowType == DType.F64 ? thresholds : thresholds.map(ForestForm::floatAtMost));
        putNumbers(attributes, "target_weights", rowType, votes.stream().mapToDouble(Vote::weight));
        return attributes;
    }

    private static void putNumbers(Map<String, Object> attributes, String name, DType type, DoubleStream numbers) {
        double[] all = numbers.toArray();
        NdArray array = NdArray.of(all, all.length);
        if (type == DType.F64) {
            attributes.put(name + "_as_tensor", StoredTensor.of(array));
        } else {
            attributes.put(name, array.toFloatArray());
        }
    }

    private static double floatAtMost(double threshold) {
        float nearest = (float) threshold;
        return nearest > threshold ? Math.nextDown(nearest) : nearest;
    }
}
