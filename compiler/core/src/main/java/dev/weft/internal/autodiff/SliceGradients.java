package dev.weft.internal.autodiff;

import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Gathers the gradients of a node's slices, and lays those that do not overlap side by side. Padding each to the whole
 * and adding them would make a split into n pieces cost n times its size.
 */
final class SliceGradients extends Formulas {
    private record Piece(Node slice, Node gradient) {
        Op.Slice op() {
            return slice.op(Op.Slice.class);
        }
    }

    private final Map<Node, List<Piece>> pieces = new HashMap<>();

    SliceGradients(GraphBuilder b) {
        super(b);
    }

    /** Keeps the node's gradient for later if it is a slice that may lie beside others, and tells whether it did. */
    boolean defer(Node node, Node gradient) {
        if (node.op() instanceof Op.Slice slice
                && slice.step() == 1
                && slice.start().isConstant()
                && slice.length().isConstant()
                && !node.type().count().is(0)) {
            pieces.computeIfAbsent(node.operand(0), whole -> new ArrayList<>()).add(new Piece(node, gradient));
            return true;
        }
        return false;
    }

    /** Returns the shares of a node's gradient that come from its slices, all of which have been deferred by now. */
    List<Node> takeShares(Node whole) {
        Map<Integer, List<Piece>> byAxis = Objects.requireNonNullElse(pieces.remove(whole), List.<Piece>of()).stream()
                .sorted(Comparator.comparingLong(piece -> piece.op().start().constant()))
                .collect(Collectors.groupingBy(piece -> piece.op().axis(), TreeMap::new, Collectors.toList()));
        List<Node> shares = new ArrayList<>();
        byAxis.forEach((axis, along) -> {
            List<Node> row = new ArrayList<>();
            Size end = Size.ZERO;
            for (Piece piece : along) {
                Size start = piece.op().start();
                if (end.isAtMost(start)) {
                    row.add(place(
                            piece.gradient,
                            axis,
                            start.minus(end),
                            start.minus(end).plus(piece.op().length())));
                    end = start.plus(piece.op().length());
                } else {
                    shares.add(new ViewGradients(b).slice(piece.slice, piece.gradient));
                }
            }
            shares.add(place(b.concat(row, axis), axis, Size.ZERO, whole.dim(axis)));
        });
        return shares;
    }
}
