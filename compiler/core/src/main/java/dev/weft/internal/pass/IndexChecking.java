package dev.weft.internal.pass;

import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Makes a root of every gather's and scatter's indices. It runs early, as later passes may drop the operation. */
final class IndexChecking {
    private IndexChecking() {}

    static IrGraph run(IrGraph graph) {
        Set<IndexCheck> checks = new LinkedHashSet<>(graph.checks());
        for (Node node : graph.nodes()) {
            if (node.op() instanceof Op.Gather gather) {
                checks.add(check(node, gather.axis()));
            } else if (node.op() instanceof Op.Scatter scatter) {
                checks.add(check(node, scatter.axis()));
            }
        }
        return checks.size() == graph.checks().size() ? graph : graph.withChecks(List.copyOf(checks));
    }

    private static IndexCheck check(Node node, int axis) {
        return new IndexCheck(
                        node.operand(1), node.operand(0).dim(axis), node.kind().toString())
                .at(node.origin());
    }
}
