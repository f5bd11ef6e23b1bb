package dev.weft.cpu.internal.forest;

import dev.weft.internal.graph.Forest;
import java.util.Arrays;

/**
 * A forest's distinct tests, by feature and then by threshold. A number fails the first few of its feature's conditions and
 * passes the rest. How many it fails is its <em>rank</em>.
 */
final class Conditions {
    /** The conditions on one feature, which are numbered from {@code first} on. */
    static final class OnFeature {
        final int feature;
        final int first;
        final boolean[] passesMissing;

        /** Padded with infinities to a power of two. Those that no number passes are minus infinity too. */
        final double[] thresholds;

        private final int rankOfLowest;
        private final int rankOfHighest;

        private OnFeature(int feature, int first, double[] sorted, boolean[] passesMissing) {
            this.feature = feature;
            this.first = first;
            this.passesMissing = passesMissing;
            this.thresholds = new double[2 * Integer.highestOneBit(sorted.length)];
            Arrays.fill(thresholds, Double.POSITIVE_INFINITY);
            int impassable = 0;
            int finite = 0;
            for (int i = 0; i < sorted.length; i++) {
                thresholds[i] = Double.isNaN(sorted[i]) ? Double.NEGATIVE_INFINITY : sorted[i];
                impassable += Double.isNaN(sorted[i]) ? 1 : 0;
                finite += sorted[i] == Double.POSITIVE_INFINITY ? 0 : 1;
            }
            this.rankOfLowest = impassable;
            this.rankOfHighest = finite;
        }

        int count() {
            return passesMissing.length;
        }

        /** A NaN gets any rank. */
        int rank(double value) {
            if (Double.isInfinite(value)) {
                return value < 0 ? rankOfLowest : rankOfHighest;
            }
            int rank = 0;
            for (int step = thresholds.length >>> 1; step > 0; step >>>= 1) {
                rank = advance(thresholds, rank, step, value);
            }
            return Math.min(rank, count());
        }

        /** Ranks values four at a time, whose searches the processor overlaps. The arrays have room for the last four. */
        void rank(double[] values, int count, int[] ranks) {
            double[] sorted = thresholds;
            for (int i = 0; i < count; i += 4) {
                int a = 0;
                int b = 0;
                int c = 0;
                int d = 0;
                for (int step = sorted.length >>> 1; step > 0; step >>>= 1) {
                    a = advance(sorted, a, step, values[i]);
                    b = advance(sorted, b, step, values[i + 1]);
                    c = advance(sorted, c, step, values[i + 2]);
                    d = advance(sorted, d, step, values[i + 3]);
                }
                ranks[i] = a;
                ranks[i + 1] = b;
                ranks[i + 2] = c;
                ranks[i + 3] = d;
            }
            for (int i = 0; i < count; i++) {
                ranks[i] = Double.isInfinite(values[i]) ? rank(values[i]) : Math.min(ranks[i], count());
            }
        }

        /** The sign of a difference compares without a branch. It is right for a finite value, as no threshold is -0. */
        private static int advance(double[] sorted, int rank, int step, double value) {
            double difference = sorted[(rank + step - 1) & (sorted.length - 1)] - value;
            return rank + (step & (int) (Double.doubleToRawLongBits(difference) >> (Long.SIZE - 1)));
        }
    }

    /** Only the features that splits read, in order. */
    final OnFeature[] byFeature;

    final int count;

    Conditions(Forest forest, int[] ofSplit) {
        int[] ends = new int[forest.features() + 1];
        for (int split = 0; split < forest.splits(); split++) {
            ends[forest.feature(split) + 1]++;
        }
        int used = 0;
        for (int feature = 0; feature < forest.features(); feature++) {
            used += ends[feature + 1] > 0 ? 1 : 0;
            ends[feature + 1] += ends[feature];
        }
        int[] grouped = new int[forest.splits()];
        for (int split = 0; split < grouped.length; split++) {
            grouped[ends[forest.feature(split)]++] = split;
        }
        this.byFeature = new OnFeature[used];
        int conditions = 0;
        int start = 0;
        for (int i = 0; i < used; i++) {
            int end = ends[forest.feature(grouped[start])];
            byFeature[i] = collect(forest, Arrays.copyOfRange(grouped, start, end), conditions, ofSplit);
            conditions += byFeature[i].count();
            start = end;
        }
        this.count = conditions;
    }

    private static OnFeature collect(Forest forest, int[] splits, int first, int[] ofSplit) {
        long[] keys = new long[splits.length];
        Arrays.setAll(keys, i -> orderKey(forest.threshold(splits[i])));
        long[] distinct = keys.clone();
        Arrays.sort(distinct);
        int length = 1;
        for (long key : distinct) {
            if (key != distinct[length - 1]) {
                distinct[length++] = key;
            }
        }
        // Each threshold may come with either side for missing values.
        int[] numbers = new int[2 * length];
        int[] places = new int[splits.length];
        for (int i = 0; i < splits.length; i++) {
            places[i] =
                    2 * Arrays.binarySearch(distinct, 0, length, keys[i]) + (forest.passesMissing(splits[i]) ? 1 : 0);
            numbers[places[i]] = 1;
        }
        int count = 0;
        for (int place = 0; place < numbers.length; place++) {
            count += numbers[place];
            numbers[place] = count - 1;
        }
        double[] thresholds = new double[count];
        boolean[] passesMissing = new boolean[count];
        for (int i = 0; i < splits.length; i++) {
            int number = numbers[places[i]];
            thresholds[number] = forest.threshold(splits[i]) + 0.0;
            passesMissing[number] = forest.passesMissing(splits[i]);
            ofSplit[splits[i]] = first + number;
        }
        return new OnFeature(forest.feature(splits[0]), first, thresholds, passesMissing);
    }

    /** Adding 0 turns -0 into 0. A threshold of NaN comes first. */
    private static long orderKey(double threshold) {
        long bits = Double.doubleToRawLongBits(threshold + 0.0);
        return Double.isNaN(threshold) ? Long.MIN_VALUE : bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    }

    long heapBytes() {
        return 2L * count * Double.BYTES;
    }
}
