package dev.weft.onnx.internal.trees;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Forest;
import dev.weft.internal.graph.ForestBuilder;
import java.util.Arrays;
import java.util.List;

/** Reads {@code TreeEnsemble}, whose branches and leaves are numbered by their places in separate lists. */
final class NumberedNodes {
    /** By the code of the aggregate function. An average starts as a sum. */
    private static final List<Forest.Vote> VOTES =
            List.of(Forest.Vote.SUM, Forest.Vote.SUM, Forest.Vote.LEAST, Forest.Vote.GREATEST);

    private NumberedNodes() {}

    static long[] read(TreeAttributes attributes) {
        long[] targets = attributes.integers("leaf_targetids");
        double[] weights = attributes.reals("leaf_weights", targets.length);
        int columns = attributes.targets(targets);
        int vote =
                TreeAttributes.index("aggregate_function", attributes.integer("aggregate_function", 1), VOTES.size());
        ForestBuilder builder = new ForestBuilder(targets.length, 1, columns, VOTES.get(vote));
        for (int leaf = 0; leaf < targets.length; leaf++) {
            int column = TreeAttributes.index("leaf_targetids", targets[leaf], columns);
            builder.placeLeaf(leaf, column);
            builder.vote(leaf, column, weights[leaf]);
        }
        long[] modes = attributes.integers("nodes_modes");
        int[] roots = Arrays.stream(attributes.integers("tree_roots"))
                .mapToInt(root -> TreeAttributes.index("tree_roots", root, modes.length))
                .toArray();
        return branches(attributes, modes, targets.length).toForest(roots, builder);
    }

    private static Branches branches(TreeAttributes attributes, long[] modes, int leaves) {
        Branches branches = new Branches(attributes, "nodes_splits", modes.length);
        int[] whenTrue = children(attributes, "nodes_true", modes.length, leaves);
        int[] whenFalse = children(attributes, "nodes_false", modes.length, leaves);
        double[] members = attributes.reals("membership_values");
        Branches.Test[] tests = Branches.Test.values();
        int nextMember = 0;
        for (int branch = 0; branch < modes.length; branch++) {
            Branches.Test test = tests[TreeAttributes.index("nodes_modes", modes[branch], tests.length)];
            branches.define(branch, test, whenTrue[branch], whenFalse[branch]);
            if (test == Branches.Test.MEMBER) {
                int end = endOfSet(members, nextMember);
                branches.defineSet(branch, Arrays.copyOfRange(members, nextMember, end));
                nextMember = end + 1;
            }
        }
        return branches;
    }

    private static int[] children(TreeAttributes attributes, String side, int count, int leaves) {
        String name = side + "nodeids";
        long[] numbers = attributes.integers(name, count);
        long[] isLeaf = attributes.integers(side + "leafs", count);
        int[] children = new int[count];
        for (int branch = 0; branch < count; branch++) {
            children[branch] = isLeaf[branch] != 0
                    ? ~TreeAttributes.index(name, numbers[branch], leaves)
                    : TreeAttributes.index(name, numbers[branch], count);
        }
        return children;
    }

    /** A NaN ends each set. The last may do without. */
    private static int endOfSet(double[] members, int start) {
        if (start >= members.length) {
            throw new InvalidInputException("attribute 'membership_values' has fewer sets than the nodes test");
        }
        int end = start;
        while (end < members.length && !Double.isNaN(members[end])) {
            end++;
        }
        return end;
    }
}
