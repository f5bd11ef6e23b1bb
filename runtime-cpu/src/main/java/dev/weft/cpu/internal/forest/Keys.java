package dev.weft.cpu.internal.forest;

import dev.weft.internal.graph.Forest;

/**
 * Turns values and thresholds into unsigned integers, such that a value passes a split just if its key is at most the split's.
 * A missing value is the least key or the greatest, as its slot says.
 */
abstract sealed class Keys {
    final Slots slots;

    /** How many bits a key has. */
    final int bits;

    private Keys(Slots slots, int bits) {
        this.slots = slots;
        this.bits = bits;
    }

    final long greatest() {
        return (1L << bits) - 1;
    }

    /** Returns less than the greatest key. */
    abstract long ofThreshold(Forest forest, int split);

    /** Puts the key of slot {@code s}, shifted left, at {@code first + s * pitch}. */
    abstract void encode(Batch batch, int row, int shift, long[] keys, int first, int pitch);

    /** An f32's own bits, put in order. */
    static final class OfBits extends Keys {
        private static final int INFINITY = Float.floatToRawIntBits(Float.POSITIVE_INFINITY);

        /** By slot. */
        private final int[] ofMissing;

        OfBits(Slots slots) {
            super(slots, Float.SIZE);
            this.ofMissing = new int[slots.count()];
            for (int slot = 0; slot < ofMissing.length; slot++) {
                ofMissing[slot] = slots.passesMissing[slot] ? 0 : -1;
            }
        }

        /** A float is at most a double just if it is at most the double rounded down. Adding 0 turns -0 into 0. */
        @Override
        long ofThreshold(Forest forest, int split) {
            double threshold = forest.threshold(split);
            float nearest = (float) threshold;
            float floor = (nearest > threshold ? Math.nextDown(nearest) : nearest) + 0f;
            return Double.isNaN(threshold) ? 0 : Integer.toUnsignedLong(ordered(Float.floatToRawIntBits(floor)));
        }

        @Override
        void encode(Batch batch, int row, int shift, long[] keys, int first, int pitch) {
            float[] values = (float[]) batch.rows;
            int start = batch.startOf(row);
            int[] features = slots.features;
            for (int slot = 1; slot < features.length; slot++) {
                int value = Float.floatToRawIntBits(values[start + features[slot]]);
                int isMissing = (INFINITY - (value & Integer.MAX_VALUE)) >> (Integer.SIZE - 1);
                int key = (ordered(value) & ~isMissing) | (ofMissing[slot] & isMissing);
                keys[first + slot * pitch] = Integer.toUnsignedLong(key) << shift;
            }
        }

        private static int ordered(int bits) {
            return bits ^ (bits >> (Integer.SIZE - 1) | Integer.MIN_VALUE);
        }
    }

    /** A value's rank among the thresholds. It takes a search, but serves f64 too, and has few bits. */
    static final class OfRanks extends Keys {
        private final int[] conditionOfSplit;

        /** By slot, but for the first. */
        private final Conditions.OnFeature[] conditions;

        /** The keys have room for every condition's rank, and for a leaf's number. */
        OfRanks(Slots slots, Forest forest) {
            super(slots, PackedTrees.bitsFor(Math.max(forest.leaves(), forest.splits() + 2L)));
            this.conditionOfSplit = new int[forest.splits()];
            this.conditions = new Conditions.OnFeature[slots.count() - 1];
            Conditions.OnFeature[] byFeature = new Conditions(forest, conditionOfSplit).byFeature;
            int next = 0;
            for (int slot = 1; slot < slots.count(); slot++) {
                next += byFeature[next].feature == slots.features[slot] ? 0 : 1;
                conditions[slot - 1] = byFeature[next];
            }
        }

        @Override
        long ofThreshold(Forest forest, int split) {
            return (long) conditionOfSplit[split] - conditions[slots.of(forest, split) - 1].first;
        }

        @Override
        void encode(Batch batch, int row, int shift, long[] keys, int first, int pitch) {
            for (int slot = 1; slot < slots.count(); slot++) {
                double value = batch.value(row, slots.features[slot]);
                long ofMissing = slots.passesMissing[slot] ? 0 : greatest();
                keys[first + slot * pitch] =
                        (Double.isNaN(value) ? ofMissing : conditions[slot - 1].rank(value)) << shift;
            }
        }
    }
}
