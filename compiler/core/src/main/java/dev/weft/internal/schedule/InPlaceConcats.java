package dev.weft.internal.schedule;

import dev.weft.internal.graph.ColumnAxes;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.size.Size;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Finds the concats of channels that need no copy. Their pieces are computed straight into the concat's buffer, and whoever else
 * needs a piece reads it there.
 */
final class InPlaceConcats {

    /** Where a piece lies in the outermost concat that holds it. */
    private record Place(Node holder, int axis, Size start) {}

    private final Set<Node> assembled = new HashSet<>();
    private final Map<Node, Place> places = new HashMap<>();

    /** Takes the nodes operands first. */
    InPlaceConcats(List<Node> nodes, Set<Node> roots, ColumnAxes columns, Epilogues epilogues) {
        Map<Node, Integer> timesJoined = new HashMap<>();
        nodes.stream()
                .filter(node -> node.kind() == Kind.CONCAT)
                .forEach(concat -> concat.operands().forEach(piece -> timesJoined.merge(piece, 1, Integer::sum)));
        if (timesJoined.isEmpty()) {
            return;
        }
        // What depends on an input cannot be computed once for all runs, and so may share a buffer that runs write.
        Set<Node> varying = new HashSet<>();
        Set<String> sizesFromData = new HashSet<>();
        for (Node node : nodes) {
            if (node.op() instanceof Control control) {
                sizesFromData.addAll(control.sizes());
            }
            if (node.kind() == Kind.INPUT || node.operands().stream().anyMatch(varying::contains)) {
                varying.add(node);
            }
        }
        Predicate<Node> movable = piece -> varying.contains(piece)
                && !roots.contains(piece)
                && timesJoined.getOrDefault(piece, 0) == 1
                && piece.kind() != Kind.INPUT
                && piece.kind() != Kind.SCATTER
                && piece.kind() != Kind.RESULT
                && !piece.type().count().is(0);
        Set<Node> readByProducts = new HashSet<>();
        for (int i = nodes.size() - 1; i >= 0; i--) {
            Node node = nodes.get(i);
            boolean fetched = readByProducts.contains(node);
            if (Epilogues.isProduct(node) || (fetched && (node.kind().isPureView() || node.kind() == Kind.PAD))) {
                readByProducts.add(node.operand(0));
            }
            // A piece may be computed before the data have given the size of the whole.
            if (!roots.contains(node)
                    && columns.areJoinedBy(node)
                    && !node.type().mentionsAny(sizesFromData)) {
                long storedAnyway = node.operands().stream()
                        .filter(movable)
                        .filter(piece ->
                                epilogues.endAt(piece) || piece.kind() == Kind.REDUCE || columns.areJoinedBy(piece))
                        .count();
                // A product fetches a concat far more slowly than the other pieces are copied.
                if (storedAnyway == node.operands().size()
                        || (storedAnyway > 0 && fetched)
                        || places.containsKey(node)) {
                    assemble(node, movable);
                }
            }
        }
    }

    /** Tells whether the node is a concat whose buffer is written piece by piece for the sake of its pieces. */
    boolean isAssembled(Node node) {
        return assembled.contains(node);
    }

    /** Tells whether the node is stored as a part of another. */
    boolean isHeld(Node node) {
        return places.containsKey(node);
    }

    /** Returns the node whose buffer has this one's elements. */
    Node holder(Node node) {
        Place place = places.get(node);
        return place == null ? node : place.holder;
    }

    /** Turns coordinates in a node into those in its holder. */
    List<Index> inHolder(Node node, List<Index> coordinates) {
        Place place = places.get(node);
        return place == null
                ? coordinates
                : Axes.with(coordinates, place.axis, coordinates.get(place.axis).plus(place.start));
    }

    private void assemble(Node concat, Predicate<Node> movable) {
        int axis = concat.op(Op.Concat.class).axis();
        Place own = places.getOrDefault(concat, new Place(concat, axis, Size.ZERO));
        if (own.axis != axis) {
            return;
        }
        assembled.add(concat);
        Size start = own.start;
        for (Node piece : concat.operands()) {
            if (movable.test(piece)) {
                places.put(piece, new Place(own.holder, axis, start));
            }
            start = start.plus(piece.dim(axis));
        }
    }
}
