package dev.weft.onnx.internal.trees;

import dev.weft.error.InvalidInputException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** Finds nodes by the id of their tree and their id within it. The first node of a tree is its root. */
final class NodeIds {
    private static final int ABSENT = Integer.MAX_VALUE;

    private static final class Tree {
        int size;
        int root = ABSENT;

        /** Ids mostly count from 0, and a map of millions would be most of the time to load. */
        int[] bySmallId = {};

        final Map<Long, Integer> byOtherId = new HashMap<>();

        int find(long id) {
            return id >= 0 && id < size ? bySmallId[(int) id] : byOtherId.getOrDefault(id, ABSENT);
        }
    }

    private final Map<Long, Tree> trees = new LinkedHashMap<>();
    private long lastId;
    private Tree last = new Tree();

    /** Takes the tree of each node that will be added. */
    NodeIds(long[] treeIds) {
        for (int i = 0; i < treeIds.length; i++) {
            if (i == 0 || treeIds[i] != lastId) {
                lastId = treeIds[i];
                last = trees.computeIfAbsent(lastId, unseen -> new Tree());
            }
            last.size++;
        }
        for (Tree tree : trees.values()) {
            tree.bySmallId = new int[tree.size];
            Arrays.fill(tree.bySmallId, ABSENT);
        }
    }

    void add(long treeId, long id, int node) {
        Tree tree = tree(treeId);
        if (tree.find(id) != ABSENT) {
            throw new InvalidInputException("tree " + treeId + " has two nodes with the id " + id);
        }
        if (id >= 0 && id < tree.size) {
            tree.bySmallId[(int) id] = node;
        } else {
            tree.byOtherId.put(id, node);
        }
        if (tree.root == ABSENT) {
            tree.root = node;
        }
    }

    int find(long treeId, long id) {
        int node = tree(treeId).find(id);
        if (node == ABSENT) {
            throw new InvalidInputException("tree " + treeId + " has no node " + id);
        }
        return node;
    }

    int[] roots() {
        return trees.values().stream().mapToInt(tree -> tree.root).toArray();
    }

    private Tree tree(long id) {
        if (id != lastId) {
            last = Objects.requireNonNullElseGet(trees.get(id), Tree::new);
            lastId = id;
        }
        return last;
    }
}
