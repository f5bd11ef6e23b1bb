package dev.weft.internal.pass;

import dev.weft.internal.graph.ColumnAxes;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Builds a concat of channels on the one that has all but its first or last piece, as in a densely connected network. Each piece is
 * then in one concat alone, and so can be computed straight into the buffer of the longest.
 */
final class GrowingConcats {
    private GrowingConcats() {}

    static IrGraph run(IrGraph graph) {
        List<Node> nodes = graph.nodes();
        List<Node> concats =
                nodes.stream().filter(node -> node.kind() == Kind.CONCAT).toList();
        if (concats.size() < 2) {
            return graph;
        }
        ColumnAxes columns = new ColumnAxes(nodes);
        Map<List<Node>, Node> byPieces = new HashMap<>();
        Map<Node, Integer> newPieces = new HashMap<>();
        for (Node concat : concats) {
            if (columns.areJoinedBy(concat)) {
                List<Node> pieces = concat.operands();
                for (int added : List.of(0, pieces.size() - 1)) {
                    Node shorter = byPieces.get(Axes.without(pieces, List.of(added)));
                    if (shorter != null && shorter.op().equals(concat.op())) {
                        newPieces.put(concat, added);
                    }
                }
                byPieces.put(pieces, concat);
            }
        }
        Map<List<Node>, Node> built = new HashMap<>();
        return newPieces.isEmpty()
                ? graph
                : Pass.rewriteWhere(graph, columns::areJoinedBy, (builder, node, pieces) -> {
                    Integer added = newPieces.get(node);
                    List<Node> parts = pieces;
                    if (added != null) {
                        Node shorter = Objects.requireNonNull(built.get(Axes.without(node.operands(), List.of(added))));
                        parts = added == 0 ? List.of(pieces.get(added), shorter) : List.of(shorter, pieces.get(added));
                    }
                    Node concat = builder.add(node.op(), parts);
                    built.put(node.operands(), concat);
                    return concat;
                });
    }
}
