package dev.weft.onnx.internal.trees;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.ForestBuilder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.DoubleStream;

/**
 * An ensemble's tests as ONNX has them, in any order, on their way to a forest. A node is a position in the lists, or the
 * complement of a leaf's number.
 */
final class Branches {
    /** In the order of their codes, and named as in a file after {@code BRANCH_}. */
    enum Test {
        LEQ,
        LT,
        GTE,
        GT,
        EQ,
        NEQ,
        MEMBER
    }

    // What a branch has for its split until that is made. Splits are not negative.
    private static final int UNSEEN = -1;
    private static final int ON_PATH = -2;

    private final long[] features;
    private final double[] thresholds;
    private final long[] tracksMissing;
    private final Test[] tests;
    private final int[] whenTrue;
    private final int[] whenFalse;
    private final int[] parents;
    private final Map<Integer, double[]> sets = new HashMap<>();

    Branches(TreeAttributes attributes, String thresholdsName, int count) {
        this.features = attributes.integers("nodes_featureids", count);
        this.thresholds = attributes.reals(thresholdsName, count);
        this.tracksMissing = attributes.flags("nodes_missing_value_tracks_true", count);
        this.tests = new Test[count];
        this.whenTrue = new int[count];
        this.whenFalse = new int[count];
        this.parents = new int[count];
    }

    void define(int branch, Test test, int ifTrue, int ifFalse) {
        tests[branch] = test;
        whenTrue[branch] = ifTrue;
        whenFalse[branch] = ifFalse;
        countParent(ifTrue);
        countParent(ifFalse);
    }

    void defineSet(int branch, double[] members) {
        sets.put(branch, members);
    }

    private void countParent(int node) {
        if (node >= 0) {
            parents[node]++;
        }
    }

    /** Adds what the roots lead to, and returns the forest's words. Trees may be of any depth. */
    long[] toForest(int[] roots, ForestBuilder builder) {
        for (int root : roots) {
            countParent(root);
        }
        int[] splits = new int[tests.length];
        Arrays.fill(splits, UNSEEN);
        int[] path = new int[tests.length];
        int[] forestRoots = new int[roots.length];
        for (int tree = 0; tree < roots.length; tree++) {
            if (isPending(roots[tree], splits)) {
                path[0] = roots[tree];
                addTree(path, splits, builder);
            }
            forestRoots[tree] = translated(roots[tree], splits);
        }
        return builder.build(forestRoots);
    }

    private void addTree(int[] path, int[] splits, ForestBuilder builder) {
        int depth = 0;
        while (depth >= 0) {
            int branch = path[depth];
            if (splits[branch] == UNSEEN) {
                splits[branch] = ON_PATH;
                joinEqualities(branch);
            }
            if (isPending(whenTrue[branch], splits)) {
                path[++depth] = whenTrue[branch];
            } else if (isPending(whenFalse[branch], splits)) {
                path[++depth] = whenFalse[branch];
            } else {
                splits[branch] = addSplit(
                        branch, translated(whenTrue[branch], splits), translated(whenFalse[branch], splits), builder);
                depth--;
            }
        }
    }

    private static boolean isPending(int node, int[] splits) {
        if (node >= 0 && splits[node] == ON_PATH) {
            throw new InvalidInputException("the node at position " + node + " of the lists leads back to itself");
        }
        return node >= 0 && splits[node] == UNSEEN;
    }

    private static int translated(int node, int[] splits) {
        return node < 0 ? node : splits[node];
    }

    /** Exporters write a split on categories as a chain of equalities, which all lead to one node. */
    private void joinEqualities(int head) {
        if (tests[head] != Test.EQ) {
            return;
        }
        DoubleStream.Builder members = DoubleStream.builder().add(thresholds[head]);
        int link = whenFalse[head];
        while (link >= 0
                && parents[link] == 1
                && tests[link] == Test.EQ
                && features[link] == features[head]
                && whenTrue[link] == whenTrue[head]
                && (tracksMissing[link] == 0 || tracksMissing[head] != 0)) {
            members.add(thresholds[link]);
            link = whenFalse[link];
        }
        whenFalse[head] = link;
        defineSet(head, members.build().toArray());
    }

    private int addSplit(int branch, int ifTrue, int ifFalse, ForestBuilder builder) {
        int feature = TreeAttributes.index("nodes_featureids", features[branch], Integer.MAX_VALUE);
        double threshold = thresholds[branch];
        boolean missing = tracksMissing[branch] != 0;
        // Every ordering is false of a threshold of NaN, so there one is not the negation of another.
        Test test = Double.isNaN(threshold) && tests[branch].compareTo(Test.EQ) < 0 ? Test.LEQ : tests[branch];
        return switch (test) {
            case LEQ -> builder.atMost(feature, threshold, missing, ifTrue, ifFalse);
            case LT -> builder.below(feature, threshold, missing, ifTrue, ifFalse);
            case GTE -> builder.below(feature, threshold, !missing, ifFalse, ifTrue);
            case GT -> builder.atMost(feature, threshold, !missing, ifFalse, ifTrue);
            case EQ, MEMBER ->
                builder.among(feature, Objects.requireNonNull(sets.get(branch)), missing, ifTrue, ifFalse);
            case NEQ -> builder.among(feature, new double[] {threshold}, /* passesMissing= */ false, ifFalse, ifTrue);
        };
    }
}
