package dev.weft.cpu.internal.forest;

import dev.weft.internal.graph.Forest;
import java.util.ArrayList;
import java.util.List;

/**
 * Neighbouring trees that fit the cache together, with the splits and leaves that first appear in them. Each pair of
 * numbers is a range without its end.
 */
record TreeBlock(int fromTree, int toTree, int fromSplit, int toSplit, int fromLeaf, int toLeaf) {
    private static final int SPLIT_BYTES = 2 * Long.BYTES;

    /** Ends each block with the tree that takes it to this size. */
    static TreeBlock[] divide(Forest forest, int bytes) {
        List<TreeBlock> blocks = new ArrayList<>();
        TreeBlock block = new TreeBlock(0, 0, 0, 0, 0, 0);
        while (block.toTree < forest.trees()) {
            block = block.withNextTree(forest);
            if (block.bytes(forest.width()) >= bytes || block.toTree == forest.trees()) {
                blocks.add(block);
                block = new TreeBlock(
                        block.toTree, block.toTree, block.toSplit, block.toSplit, block.toLeaf, block.toLeaf);
            }
        }
        return blocks.toArray(new TreeBlock[0]);
    }

    private TreeBlock withNextTree(Forest forest) {
        int splits = Math.max(toSplit, forest.root(toTree) + 1);
        int leaves = toLeaf;
        for (int split = toSplit; split < splits; split++) {
            leaves = Math.max(leaves, -Math.min(forest.whenTrue(split), forest.whenFalse(split)));
        }
        return new TreeBlock(fromTree, toTree + 1, fromSplit, splits, fromLeaf, leaves);
    }

    long bytes(int width) {
        return (long) (toSplit - fromSplit) * SPLIT_BYTES + (long) (toLeaf - fromLeaf) * width * Double.BYTES;
    }
}
