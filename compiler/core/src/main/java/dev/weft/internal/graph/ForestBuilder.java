package dev.weft.internal.graph;

import dev.weft.error.InsufficientMemoryException;
import java.util.Arrays;

/** Makes the words of a {@link Forest}, from the leaves up. Methods that add a split return it as a node. */
public final class ForestBuilder {
    private final int width;
    private final int columns;
    private final Forest.Vote vote;

    /** The leaves' first columns, and then their values. */
    private final long[] leafWords;

    private final int leaves;
    private long[] splitWords = {};
    private int splits;
    private int features;

    /** Starts with leaves that leave every column as it is. */
    public ForestBuilder(int leaves, int width, int columns, Forest.Vote vote) {
        this.leaves = leaves;
        this.width = width;
        this.columns = columns;
        this.vote = vote;
        this.leafWords = allocate(leaves * (1L + width));
        Arrays.fill(leafWords, leaves, leafWords.length, Double.doubleToRawLongBits(vote.identity()));
    }

    /** Says which is the lowest column that a leaf will vote for. */
    public void placeLeaf(int leaf, int column) {
        leafWords[leaf] = Math.min(column, columns - width);
    }

    public void vote(int leaf, int column, double value) {
        int at = leaves + leaf * width + column - (int) leafWords[leaf];
        leafWords[at] = Double.doubleToRawLongBits(vote.combine(Double.longBitsToDouble(leafWords[at]), value));
    }

    public int atMost(int feature, double threshold, boolean passesMissing, int whenTrue, int whenFalse) {
        int at = Forest.SPLIT_WORDS * splits;
        if (at == splitWords.length) {
            long[] grown = allocate(Forest.SPLIT_WORDS * Math.max(leaves + 1L, 2L * splits));
            System.arraycopy(splitWords, 0, grown, 0, at);
            splitWords = grown;
        }
        splitWords[at] = pair(feature, passesMissing ? 1 : 0);
        splitWords[at + 1] = pair(whenTrue, whenFalse);
        splitWords[at + 2] = Double.doubleToRawLongBits(threshold);
        features = Math.max(features, feature + 1);
        return splits++;
    }

    public int below(int feature, double threshold, boolean passesMissing, int whenTrue, int whenFalse) {
        return atMost(feature, justBelow(threshold), passesMissing, whenTrue, whenFalse);
    }

    /** Tests whether a number is in a set, by bisection. A NaN among the members equals nothing. */
    public int among(int feature, double[] members, boolean passesMissing, int whenTrue, int whenFalse) {
        double[] sorted = members.clone();
        Arrays.sort(sorted);
        double[] bounds = new double[2 * sorted.length];
        int count = 0;
        for (double member : sorted) {
            if (!Double.isNaN(member) && (count == 0 || member != bounds[count - 1])) {
                bounds[count++] = justBelow(member);
                bounds[count++] = member;
            }
        }
        return count == 0
                ? atMost(feature, Double.NaN, passesMissing, whenTrue, whenFalse)
                : new Bisection(feature, bounds, passesMissing ? 1 : 0, whenTrue, whenFalse).between(this, 0, count);
    }

    /** The bounds cut the numbers into stretches, of which the odd ones are the members. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Bisection(int feature, double[] bounds, int missingStretch, int inside, int outside) {
        int between(ForestBuilder builder, int first, int last) {
            if (first == last) {
                return first % 2 == 1 ? inside : outside;
            }
            int middle = (first + last) >>> 1;
            int lower = between(builder, first, middle);
            int upper = between(builder, middle + 1, last);
            return builder.atMost(feature, bounds[middle], missingStretch <= middle, lower, upper);
        }
    }

    public long[] build(int[] roots) {
        long[] words = allocate(Forest.length(roots.length, splits, leaves, width));
        long[] counts = {roots.length, splits, leaves, width, features, columns, vote.ordinal()};
        System.arraycopy(counts, 0, words, 0, Forest.COUNTS);
        int at = Forest.COUNTS;
        for (int root : roots) {
            words[at++] = root;
        }
        System.arraycopy(splitWords, 0, words, at, Forest.SPLIT_WORDS * splits);
        System.arraycopy(leafWords, 0, words, words.length - leafWords.length, leafWords.length);
        return words;
    }

    private static double justBelow(double number) {
        return number == Double.NEGATIVE_INFINITY ? Double.NaN : Math.nextDown(number);
    }

    private static long pair(int high, int low) {
        return (long) high << Integer.SIZE | Integer.toUnsignedLong(low);
    }

    /** A small file can ask for many leaves of many columns. */
    private static long[] allocate(long length) {
        try {
            return new long[(int) Math.min(length, Integer.MAX_VALUE)];
        } catch (OutOfMemoryError e) {
            throw new InsufficientMemoryException(
                    "forest: the trees take " + ((length * Long.BYTES) >> 20) + " MB, which the heap has no room for",
                    e);
        }
    }
}
