package dev.weft.cpu.internal.forest;

import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.graph.Forest;

/**
 * Trees in which a node is one word, and a step down is an addition, a shift and two loads.
 *
 * <p>From the top, a split's word holds the place of its true child, the complement of its threshold's key, and its slot. The
 * false child lies after the true one. So adding the row's key to the word carries into the place just if the key is above
 * the threshold. A leaf's word holds its own place, its number, and slot 0, whose key never carries: a walk that has ended
 * stays where it is.
 */
final class PackedTrees {
    final Keys keys;

    /** Also where a word's key or leaf number starts. */
    final int slotBits;

    final int placeShift;
    final long[] nodes;

    /** The word of each tree's root, and then a leaf's for each further lane of a last walk. */
    final long[] roots;

    private final Forest forest;

    PackedTrees(Forest forest, boolean ofDoubles, int lanes) {
        Slots slots = new Slots(forest);
        long places = 2L * forest.splits() + forest.trees() + lanes;
        this.forest = forest;
        this.slotBits = bitsFor(slots.count());
        int room = Long.SIZE - bitsFor(places) - slotBits;
        this.keys = ofDoubles || room < Float.SIZE ? new Keys.OfRanks(slots, forest) : new Keys.OfBits(slots);
        if (room < keys.bits) {
            throw new UnsupportedModelException("forest: " + forest.splits() + " splits on " + forest.features()
                    + " features are too many. Divide the trees among several ensembles.");
        }
        this.placeShift = slotBits + keys.bits;
        this.nodes = new long[(int) places];
        for (int split = 0; split < forest.splits(); split++) {
            place(forest.whenTrue(split), 2 * split);
            place(forest.whenFalse(split), 2 * split + 1);
        }
        this.roots = new long[forest.trees() + lanes];
        for (int tree = 0; tree < roots.length; tree++) {
            roots[tree] = place(tree < forest.trees() ? forest.root(tree) : ~0, 2 * forest.splits() + tree);
        }
    }

    /** Returns the bits that tell so many things apart. */
    static int bitsFor(long count) {
        return Long.SIZE - Long.numberOfLeadingZeros(Math.max(1, count) - 1);
    }

    private long place(int node, int place) {
        nodes[place] = node < 0
                ? (long) place << placeShift | (long) ~node << slotBits
                : (2L * node) << placeShift
                        | (keys.greatest() - keys.ofThreshold(forest, node)) << slotBits
                        | keys.slots.of(forest, node);
        return nodes[place];
    }

    int leafOf(long word) {
        return (int) (word >>> slotBits & keys.greatest());
    }
}
