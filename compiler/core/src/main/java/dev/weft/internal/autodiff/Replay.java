package dev.weft.internal.autodiff;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * Gives the backward pass copies of the nodes of recomputed blocks, so that the originals die with the forward pass. A copy
 * starts from barriers on the block's inputs, and so does not merge with its original. It is made when it is first needed, and
 * kernels run in the order of their nodes.
 */
public final class Replay {
    /** The nodes with ids from one up to, and without, another. */
    public record Block(int from, int to) {
        boolean holds(Node node) {
            return node.id() >= from && node.id() < to;
        }
    }

    private final GraphBuilder b;
    private final List<Block> blocks;
    private final Map<Block, Map<Node, Node>> copies = new HashMap<>();

    /** The nodes whose values may differ from run to run. The others are best left for the passes to fold. */
    private final Set<Node> changing = new HashSet<>();

    Replay(GraphBuilder b, List<Block> blocks, List<Node> nodes) {
        this.b = b;
        this.blocks = blocks;
        for (Node node : nodes) {
            Kind kind = node.kind();
            if (kind == Kind.INPUT
                    || kind == Kind.STATE
                    || kind == Kind.RANDOM
                    || Lists.any(node.operands(), changing::contains)) {
                changing.add(node);
            }
        }
    }

    /** Returns the node to differentiate in place of this one, which is itself outside all blocks. */
    Node of(Node node) {
        return as(node, node);
    }

    /** Returns a node as the block of one of its users sees it. */
    Node as(Node user, Node node) {
        for (Block block : blocks) {
            if (block.holds(user)) {
                return copy(block, node);
            }
        }
        return node;
    }

    private Node copy(Block block, Node root) {
        Map<Node, Node> made = copies.computeIfAbsent(block, any -> new HashMap<>());
        SortedSet<Node> missing = new TreeSet<>(Comparator.comparingInt(Node::id));
        Deque<Node> pending = new ArrayDeque<>(List.of(root));
        while (!pending.isEmpty()) {
            Node node = pending.pop();
            if (!made.containsKey(node) && missing.add(node) && isCopied(block, node)) {
                pending.addAll(node.operands());
            }
        }
        for (Node node : missing) {
            made.put(
                    node,
                    isCopied(block, node) ? b.add(node.op(), Lists.map(node.operands(), made::get)) : input(node));
        }
        return Objects.requireNonNull(made.get(root));
    }

    /** Views are copied from outside too, so that no barrier hides them from the passes. */
    private static boolean isCopied(Block block, Node node) {
        boolean computed = !node.operands().isEmpty() && node.kind() != Kind.RESULT && node.kind() != Kind.RANDOM;
        return node.kind().isPureView() || (computed && block.holds(node));
    }

    private Node input(Node node) {
        return changing.contains(node) && node.kind() != Kind.STATE ? b.add(new Op.Barrier(), node) : node;
    }
}
