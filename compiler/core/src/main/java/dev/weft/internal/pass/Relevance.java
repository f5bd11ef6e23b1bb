package dev.weft.internal.pass;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tells from the uses of a value where it is meant to be infinite or NaN: in what a choice discards, and in a mask. */
final class Relevance {
    /** Attention's operands after these are its mask and its ranges. */
    private static final int QUERIES_KEYS_VALUES = 3;

    private final GraphBuilder b;

    /** Stands for a tensor that is true throughout. */
    private final Node everywhere;

    /** For each node that matters at all, where. */
    private final Map<Node, Node> places = new HashMap<>();

    private final Set<Node> masks = new HashSet<>();

    /** Examines a graph of this builder. */
    Relevance(GraphBuilder b, IrGraph graph) {
        this.b = b;
        this.everywhere = b.constant(NdArray.scalar(true));
        graph.roots().forEach(root -> places.put(root, everywhere));
        List<Node> nodes = graph.nodes();
        for (int i = nodes.size() - 1; i >= 0; i--) {
            Node user = nodes.get(i);
            for (int position = 0; position < user.operands().size(); position++) {
                noteUse(user, position);
            }
        }
    }

    /** Returns the integers, which have the node's shape, with 0 wherever the node's value is not used. */
    Node whereUsed(Node node, Node values) {
        Node used = places.get(node);
        if (used == everywhere) {
            return values;
        }
        Node zeros = b.filledLike(values, 0);
        return used == null ? zeros : b.map(Fn.WHERE, used, values, zeros);
    }

    /** Tells whether a negative infinity here goes on to an exponential, a maximum or attention, where it means "nothing". */
    boolean isMask(Node node) {
        return masks.contains(node);
    }

    private void noteUse(Node user, int position) {
        Node operand = user.operand(position);
        if (absorbs(user, position) || (masks.contains(user) && keepsSign(user, position))) {
            masks.add(operand);
        }
        Node used = user.kind() == Kind.MAP || user.kind() == Kind.CAST ? places.get(user) : everywhere;
        boolean testsForNaN = (user.is(Fn.NE) || user.is(Fn.EQ)) && user.operand(0) == user.operand(1);
        if (used == null || testsForNaN) {
            return;
        }
        if (user.is(Fn.WHERE) && position > 0) {
            Node chosen = position == 1 ? user.operand(0) : b.map(Fn.NOT, user.operand(0));
            used = used == everywhere ? chosen : b.map(Fn.AND, used, chosen);
        }
        places.merge(
                operand,
                used,
                (some, more) -> some == everywhere || more == everywhere
                        ? everywhere
                        : some == more ? some : b.map(Fn.OR, some, more));
    }

    private static boolean absorbs(Node user, int position) {
        return user.is(Fn.EXP)
                || user.is(Fn.MAX)
                || (user.op() instanceof Op.Reduce reduce && reduce.combiner() == Combiner.MAX)
                || (user.kind() == Kind.ATTENTION && position >= QUERIES_KEYS_VALUES);
    }

    private static boolean keepsSign(Node user, int position) {
        return switch (user.kind()) {
            case CAST, PAD, CONCAT, STOP_GRADIENT, BARRIER -> true;
            case MAP ->
                user.is(Fn.ADD)
                        || user.is(Fn.MUL)
                        || user.is(Fn.WHERE)
                        || (position == 0 && (user.is(Fn.SUB) || user.is(Fn.DIV)));
            default -> user.kind().isPureView();
        };
    }
}
