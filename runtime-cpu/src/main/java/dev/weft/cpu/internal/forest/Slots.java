package dev.weft.cpu.internal.forest;

import dev.weft.internal.graph.Forest;
import java.util.Arrays;

/**
 * The places in a row of keys. A feature that splits read has one for each side that they send a NaN to, so a missing value
 * needs no test of its own. Slot 0 is the leaves', and always holds 0.
 */
final class Slots {
    /** By slot. */
    final int[] features;

    final boolean[] passesMissing;

    // By feature.
    private final int[] passing;
    private final int[] failing;

    Slots(Forest forest) {
        this.passing = new int[forest.features()];
        this.failing = new int[forest.features()];
        for (int split = 0; split < forest.splits(); split++) {
            (forest.passesMissing(split) ? passing : failing)[forest.feature(split)] = 1;
        }
        int most = 1 + (int) Math.min(forest.splits(), 2L * forest.features());
        int[] read = new int[most];
        boolean[] passes = new boolean[most];
        int count = 1;
        for (int feature = 0; feature < passing.length; feature++) {
            if (failing[feature] != 0) {
                read[count] = feature;
                failing[feature] = count++;
            }
            if (passing[feature] != 0) {
                read[count] = feature;
                passes[count] = true;
                passing[feature] = count++;
            }
        }
        this.features = Arrays.copyOf(read, count);
        this.passesMissing = Arrays.copyOf(passes, count);
    }

    int count() {
        return features.length;
    }

    int of(Forest forest, int split) {
        return (forest.passesMissing(split) ? passing : failing)[forest.feature(split)];
    }
}
