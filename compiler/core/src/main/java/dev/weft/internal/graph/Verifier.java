package dev.weft.internal.graph;

import java.util.HashSet;
import java.util.Set;

/** Checks what a builder cannot see one node at a time. A failure is a fault in Weft, not in the user's graph. */
public final class Verifier {
    private Verifier() {}

    public static void verify(IrGraph graph) {
        Set<Node> declared = new HashSet<>(graph.inputs());

        for (Node node : graph.nodes()) {
            require(declared.contains(node) == (node.kind() == Kind.INPUT), node, "disagrees with the list of inputs");
        }
        graph.assignments()
                .forEach((variable, value) ->
                        require(variable.type().equals(value.type()), value, "does not fit " + variable.name()));
        graph.checks().forEach(check -> require(check.indices().dtype().isInteger(), check.indices(), "is no index"));
    }

    private static void require(boolean condition, Node node, String complaint) {
        if (!condition) {
            throw new IllegalStateException("malformed graph: " + node + " " + complaint);
        }
    }
}
