package dev.weft.onnx.internal.trees;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Forest;
import dev.weft.internal.graph.ForestBuilder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads {@code TreeEnsembleClassifier} and {@code TreeEnsembleRegressor}. Their lists mix branches with leaves, and name a
 * node by the id of its tree and an id within that.
 */
final class NamedNodes {
    private static final String LEAF = "LEAF";

    private final TreeAttributes attributes;
    private final long[] treeIds;
    private final List<String> modes;
    private final NodeIds ids;
    private int leaves;

    private NamedNodes(TreeAttributes attributes) {
        this.attributes = attributes;
        this.treeIds = attributes.integers("nodes_treeids");
        this.modes = attributes.texts("nodes_modes");
        TreeAttributes.requireLength("nodes_modes", modes.size(), treeIds.length);
        long[] nodeIds = attributes.integers("nodes_nodeids", treeIds.length);
        this.ids = new NodeIds(treeIds);
        for (int position = 0; position < treeIds.length; position++) {
            ids.add(treeIds[position], nodeIds[position], modes.get(position).equals(LEAF) ? ~leaves++ : position);
        }
    }

    /** Of two classes, a model may score the first alone. The forest then has one column. */
    static long[] ofClassifier(TreeAttributes attributes) {
        int classes = Math.max(
                attributes.texts("classlabels_strings").size(), attributes.integers("classlabels_int64s").length);
        if (classes == 0) {
            throw new InvalidInputException("there are no class labels");
        }
        long named = 0;
        for (long id : attributes.integers("class_ids")) {
            named |= id;
        }
        return new NamedNodes(attributes).read("class_", classes == 2 && named == 0 ? 1 : classes, Forest.Vote.SUM);
    }

    static long[] ofRegressor(TreeAttributes attributes) {
        String function = attributes.text("aggregate_function", "SUM");
        Forest.Vote vote = switch (function) {
            case "SUM", "AVERAGE" -> Forest.Vote.SUM;
            case "MIN" -> Forest.Vote.LEAST;
            case "MAX" -> Forest.Vote.GREATEST;
            default -> throw new InvalidInputException("attribute 'aggregate_function' cannot be '" + function + "'");
        };
        return new NamedNodes(attributes).read("target_", attributes.targets(attributes.integers("target_ids")), vote);
    }

    private long[] read(String prefix, int columns, Forest.Vote vote) {
        return branches().toForest(ids.roots(), leaves(prefix, columns, vote));
    }

    private Branches branches() {
        Branches branches = new Branches(attributes, "nodes_values", treeIds.length);
        long[] whenTrue = attributes.integers("nodes_truenodeids", treeIds.length);
        long[] whenFalse = attributes.integers("nodes_falsenodeids", treeIds.length);
        Map<String, Branches.Test> tests = new HashMap<>();
        for (Branches.Test test : Branches.Test.values()) {
            tests.put("BRANCH_" + test, test);
        }
        for (int position = 0; position < treeIds.length; position++) {
            String mode = modes.get(position);
            if (!mode.equals(LEAF)) {
                Branches.Test test = tests.get(mode);
                if (test == null || test == Branches.Test.MEMBER) {
                    throw new InvalidInputException("attribute 'nodes_modes' cannot hold '" + mode + "'");
                }
                long tree = treeIds[position];
                branches.define(
                        position, test, ids.find(tree, whenTrue[position]), ids.find(tree, whenFalse[position]));
            }
        }
        return branches;
    }

    /** Some exporters give weights to branches too, which count for nothing. */
    private ForestBuilder leaves(String prefix, int columns, Forest.Vote vote) {
        String columnsName = prefix + "ids";
        long[] columnIds = attributes.integers(columnsName);
        long[] trees = attributes.integers(prefix + "treeids", columnIds.length);
        long[] nodeIds = attributes.integers(prefix + "nodeids", columnIds.length);
        double[] weights = attributes.reals(prefix + "weights", columnIds.length);
        int[] nodes = new int[columnIds.length];
        int[] lowest = new int[leaves];
        int[] highest = new int[leaves];
        Arrays.fill(lowest, columns - 1);
        int width = 1;
        for (int i = 0; i < nodes.length; i++) {
            int column = TreeAttributes.index(columnsName, columnIds[i], columns);
            nodes[i] = ids.find(trees[i], nodeIds[i]);
            int leaf = ~nodes[i];
            if (leaf >= 0) {
                lowest[leaf] = Math.min(lowest[leaf], column);
                highest[leaf] = Math.max(highest[leaf], column);
                width = Math.max(width, highest[leaf] - lowest[leaf] + 1);
            }
        }
        ForestBuilder builder = new ForestBuilder(leaves, width, columns, vote);
        for (int i = 0; i < nodes.length; i++) {
            int leaf = ~nodes[i];
            if (leaf >= 0) {
                builder.placeLeaf(leaf, lowest[leaf]);
                builder.vote(leaf, (int) columnIds[i], weights[i]);
            }
        }
        return builder;
    }
}
