package dev.weft.internal.pass;

import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.size.Size;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Turns the update of a state's slice, which is recorded as a concat of the old ends around the new middle, into a
 * scatter. That runs in place and touches only the slice.
 */
final class StateUpdates {
    private StateUpdates() {}

    static IrGraph run(IrGraph graph) {
        Set<Node> updates = new HashSet<>();
        graph.assignments().forEach((variable, value) -> {
            if (updatesSliceOf(variable, value)) {
                updates.add(value);
            }
        });
        return updates.isEmpty() ? graph : Pass.rewriteWhere(graph, updates::contains, StateUpdates::asScatter);
    }

    private static boolean updatesSliceOf(StateVariable variable, Node value) {
        if (!(value.op() instanceof Op.Concat concat) || value.operands().size() != 3) {
            return false;
        }
        int axis = concat.axis();
        Size end = value.operand(0).dim(axis).plus(value.operand(1).dim(axis));
        return isRangeOf(variable, value.operand(0), axis, Size.ZERO)
                && isRangeOf(variable, value.operand(2), axis, end);
    }

    private static boolean isRangeOf(StateVariable variable, Node node, int axis, Size start) {
        return node.op().equals(new Op.Slice(axis, start, 1, node.dim(axis)))
                && node.operand(0).op().equals(new Op.State(variable));
    }

    private static Node asScatter(GraphBuilder builder, Node node, List<Node> pieces) {
        int axis = node.op(Op.Concat.class).axis();
        Node middle = pieces.get(1);
        Node start = builder.broadcast(builder.size(pieces.get(0).dim(axis)), middle.shape());
        Node positions = builder.map(Fn.ADD, builder.iota(middle.shape(), axis), start);
        return builder.add(new Op.Scatter(axis, Combiner.REPLACE), pieces.get(0).operand(0), positions, middle);
    }
}
