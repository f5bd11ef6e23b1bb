package dev.weft.internal.graph;

import dev.weft.error.InvalidInputException;
import java.util.Arrays;

/**
 * Decision trees, as the forest routine takes them: one constant of 64-bit words, which a file holds like any weight.
 *
 * <p>A node is a split's number, or the complement of a leaf's. A split leads only to leaves and earlier splits, so every
 * walk ends. Nodes may have several parents. A leaf has {@link #width} values, for consecutive columns of the result.
 *
 * <p>The words are the counts, the roots, the splits, the leaves' first columns, and the leaves' values.
 */
public final class Forest {
    /** The routine's option that gives the number of columns in its result. */
    public static final String COLUMNS = "columns";

    /** How the values that a row's leaves give to one column are combined, in f64 and in the order of the trees. */
    public enum Vote {
        SUM(0),
        LEAST(Double.POSITIVE_INFINITY),
        GREATEST(Double.NEGATIVE_INFINITY);

        private final double identity;

        Vote(double identity) {
            this.identity = identity;
        }

        public double identity() {
            return identity;
        }

        public double combine(double a, double b) {
            return this == SUM ? a + b : this == LEAST ? Math.min(a, b) : Math.max(a, b);
        }
    }

    /** The trees, splits, leaves, width, features and columns, and then the vote's ordinal. */
    static final int COUNTS = 7;

    /** The feature beside the flag for missing values, the two children, and the threshold. */
    static final int SPLIT_WORDS = 3;

    private final long[] words;
    private final int firstSplit;
    private final int firstLeaf;
    private final int firstValue;

    private Forest(long[] words) {
        this.words = words;
        this.firstSplit = COUNTS + trees();
        this.firstLeaf = firstSplit + SPLIT_WORDS * splits();
        this.firstValue = firstLeaf + leaves();
    }

    static long length(long trees, long splits, long leaves, long width) {
        return COUNTS + trees + SPLIT_WORDS * splits + leaves * (1 + width);
    }

    /** Views words, which may come from a file, once it has seen that they are a forest. */
    public static Forest of(long[] words) {
        require(words.length >= COUNTS, "they are cut short");
        for (int i = 0; i < COUNTS; i++) {
            require(words[i] >= 0 && words[i] <= Integer.MAX_VALUE, "a count is out of range");
        }
        require(words.length == length(words[0], words[1], words[2], words[3]), "their length is wrong");
        require(words[6] < Vote.values().length, "their vote is unknown");
        Forest forest = new Forest(words);
        require(forest.width() >= 1 && forest.width() <= forest.columns(), "the leaves do not fit the result");
        for (int tree = 0; tree < forest.trees(); tree++) {
            require(forest.isBefore(forest.root(tree), forest.splits()), "a root does not exist");
        }
        for (int split = 0; split < forest.splits(); split++) {
            forest.checkSplit(split);
        }
        for (int leaf = 0; leaf < forest.leaves(); leaf++) {
            int column = forest.firstColumn(leaf);
            require(column >= 0 && column <= forest.columns() - forest.width(), "a leaf lies outside the result");
        }
        return forest;
    }

    /** As {@link #of(long[])}, for a routine whose rows and results have these lengths. */
    public static Forest of(long[] words, long features, long columns) {
        Forest forest = of(words);
        require(forest.features() <= features && forest.columns() == columns, "they do not fit the rows or the result");
        return forest;
    }

    private void checkSplit(int split) {
        require(feature(split) >= 0 && feature(split) < features(), "a split reads a feature that does not exist");
        require(isBefore(whenTrue(split), split) && isBefore(whenFalse(split), split), "a split leads back");
    }

    private boolean isBefore(int node, int split) {
        return node < 0 ? ~node < leaves() : node < split;
    }

    private static void require(boolean condition, String complaint) {
        if (!condition) {
            throw new InvalidInputException("forest: the trees are malformed: " + complaint);
        }
    }

    public int trees() {
        return (int) words[0];
    }

    public int splits() {
        return (int) words[1];
    }

    public int leaves() {
        return (int) words[2];
    }

    public int width() {
        return (int) words[3];
    }

    /** Returns how long a row must be at least. */
    public int features() {
        return (int) words[4];
    }

    public int columns() {
        return (int) words[5];
    }

    public Vote vote() {
        return Vote.values()[(int) words[6]];
    }

    public int root(int tree) {
        return (int) words[COUNTS + tree];
    }

    public int feature(int split) {
        return (int) (words[firstSplit + SPLIT_WORDS * split] >> Integer.SIZE);
    }

    /** Tells whether a NaN passes. A number does if it is at most the {@link #threshold}. */
    public boolean passesMissing(int split) {
        return (int) words[firstSplit + SPLIT_WORDS * split] != 0;
    }

    public int whenTrue(int split) {
        return (int) (words[firstSplit + SPLIT_WORDS * split + 1] >> Integer.SIZE);
    }

    public int whenFalse(int split) {
        return (int) words[firstSplit + SPLIT_WORDS * split + 1];
    }

    /** A threshold of NaN lets no number pass. */
    public double threshold(int split) {
        return Double.longBitsToDouble(words[firstSplit + SPLIT_WORDS * split + 2]);
    }

    public int firstColumn(int leaf) {
        return (int) words[firstLeaf + leaf];
    }

    /** Returns every leaf's values in turn. */
    public double[] values() {
        double[] values = new double[words.length - firstValue];
        Arrays.setAll(values, i -> Double.longBitsToDouble(words[firstValue + i]));
        return values;
    }

    public double value(int leaf, int position) {
        return Double.longBitsToDouble(words[firstValue + leaf * width() + position]);
    }
}
