package dev.weft.internal.pass;

import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Op;

/**
 * Turns each barrier into a reshape that changes nothing. The scheduler reads through that at no cost, and as no simplifier
 * follows, what is computed from it stays apart from what is computed from its operand.
 */
final class Barriers {
    private Barriers() {}

    static IrGraph run(IrGraph graph) {
        return Pass.rewriteWhere(
                graph,
                node -> node.kind() == Kind.BARRIER,
                (builder, node, operands) -> builder.add(new Op.Reshape(node.shape()), operands));
    }
}
