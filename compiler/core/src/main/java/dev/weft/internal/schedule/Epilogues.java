package dev.weft.internal.schedule;

import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * Finds the work that a product's kernel can do on each sum before it stores it. A node belongs to that epilogue if every use of
 * the product passes through it, element for element. The ways there may part and meet again, as in {@code h * sigmoid(h)}.
 */
final class Epilogues {
    /** How many nodes may lie between a parting and the next meeting. It keeps the search linear. */
    private static final int LONGEST_DETOUR = 64;

    private final Map<Node, List<Node>> users = new HashMap<>();
    private final Set<Node> members = new HashSet<>();
    private final Set<Node> ends = new HashSet<>();

    Epilogues(List<Node> nodes) {
        for (Node node : nodes) {
            node.operands()
                    .forEach(operand -> users.computeIfAbsent(operand, any -> new ArrayList<>())
                            .add(node));
        }
        for (Node node : nodes) {
            if (isProduct(node) && !(node.op() instanceof Op.Contract contract && contract.recomputed())) {
                follow(node);
            }
        }
    }

    static boolean isProduct(Node node) {
        return node.kind() == Kind.CONTRACT || node.kind() == Kind.CONVOLVE || node.kind() == Kind.ATTENTION;
    }

    boolean contains(Node node) {
        return members.contains(node);
    }

    /** Tells whether the node is the last of an epilogue. Whoever needs its elements more than once finds them in memory. */
    boolean endAt(Node node) {
        return ends.contains(node);
    }

    private void follow(Node product) {
        NavigableSet<Node> reached = new TreeSet<>(Comparator.comparingInt(Node::id));
        reached.add(product);
        Node last = product;
        for (int detour = 0; detour < LONGEST_DETOUR; detour++) {
            Node node = reached.first();
            reached.remove(node);
            if (reached.isEmpty()) {
                if (!members.add(node)) {
                    return;
                }
                last = node;
                detour = 0;
            }
            List<Node> next = users.getOrDefault(node, List.of());
            if (next.isEmpty() || !next.stream().allMatch(Epilogues::keepsElementsApart)) {
                break;
            }
            reached.addAll(next);
        }
        ends.add(last);
    }

    private static boolean keepsElementsApart(Node node) {
        return switch (node.kind()) {
            case MAP, CAST, BITCAST, RESHAPE, PERMUTE -> true;
            default -> false;
        };
    }
}
