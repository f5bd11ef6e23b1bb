package dev.weft.internal.pass;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.Draft;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Records a body again among the nodes around it, so that a pass can move work across its edge. Sizes keep their names. */
final class OpenBodies {
    private OpenBodies() {}

    /**
     * Returns the body as a draft, with a rule applied to its nodes.
     *
     * @param outside the replacements of those nodes that need no copy in the body. Its other inputs stay parameters.
     */
    static Draft reopen(GraphBuilder builder, IrGraph body, Map<Node, Node> outside, GraphRewriter.Rule rule) {
        List<Node> kept = Lists.filter(body.inputs(), input -> !outside.containsKey(input));
        return builder.draft(Lists.map(kept, Node::type), parameters -> {
            Map<Node, Node> replacements = new HashMap<>(outside);
            for (int i = 0; i < kept.size(); i++) {
                replacements.put(kept.get(i), parameters.get(i));
            }
            return Lists.map(body.outputNodes(), GraphRewriter.copy(builder, body, replacements, rule));
        });
    }

    /** Returns, for each input of a body that stands for a value from outside, that value. */
    static Map<Node, Node> captured(Control op, IrGraph body, List<Node> operands) {
        Map<Node, Node> values = new HashMap<>();
        for (int fromEnd = 1; fromEnd <= operands.size() - ownOperands(op); fromEnd++) {
            values.put(body.inputs().get(body.inputs().size() - fromEnd), operands.get(operands.size() - fromEnd));
        }
        return values;
    }

    /** Adds the node with new bodies, and with what they capture in place of what the old ones did. */
    static Node close(GraphBuilder builder, Control op, List<Node> operands, Draft.Closed closed) {
        return builder.add(
                op.with(closed.bodies(), op.types()),
                Lists.concat(operands.subList(0, ownOperands(op)), closed.captured()));
    }

    private static int ownOperands(Control op) {
        return op instanceof Control.While loop ? loop.carried() + loop.sliced() : 1;
    }

    static boolean hasBodies(Node node) {
        return node.kind() == Kind.IF || node.kind() == Kind.WHILE;
    }
}
