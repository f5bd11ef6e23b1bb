package dev.weft.internal.schedule;

import dev.weft.internal.graph.ColumnAxes;
import dev.weft.internal.graph.Node;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Layouts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Chooses which axis of each stored node is innermost in memory. The others keep their order.
 *
 * <p>A contraction writes its columns side by side. Whatever is computed from it keeps that axis innermost, wherever
 * views move it. So the layers of a convolutional network, whose channels are columns, never transpose anything.
 */
final class StorageOrder {
    private final Set<Node> roots;
    private final ColumnAxes columns;
    private final InPlaceConcats concats;

    /** Takes the nodes operands first. */
    StorageOrder(List<Node> nodes, Set<Node> roots, Epilogues epilogues) {
        this.roots = roots;
        this.columns = new ColumnAxes(nodes);
        this.concats = new InPlaceConcats(nodes, roots, columns, epilogues);
    }

    InPlaceConcats concats() {
        return concats;
    }

    /** Returns where an element is in the buffer that {@linkplain InPlaceConcats#holder holds} the node. */
    Index address(Node node, List<Index> coordinates) {
        Node holder = concats.holder(node);
        return position(holder, concats.inHolder(node, coordinates));
    }

    /** Returns where an element would be in a buffer of the node's own. */
    Index position(Node node, List<Index> coordinates) {
        return Layouts.flatten(stored(node, coordinates), stored(node, node.shape()));
    }

    /** Returns the axis along which the kernels that use the node will sweep, if that is decided. */
    Optional<Integer> columnAxis(Node node) {
        return columns.of(node);
    }

    /** Takes one item for each of the node's axes, and orders them as the axes are in memory. */
    <T> List<T> stored(Node node, List<T> items) {
        List<T> ordered = new ArrayList<>(items);
        innermost(node).ifPresent(axis -> Collections.rotate(ordered.subList(axis, items.size()), -1));
        return ordered;
    }

    /** Undoes {@link #stored}. */
    <T> List<T> logical(Node node, List<T> items) {
        List<T> ordered = new ArrayList<>(items);
        innermost(node).ifPresent(axis -> Collections.rotate(ordered.subList(axis, items.size()), 1));
        return ordered;
    }

    /** Callers see the roots, which are therefore row-major. */
    private Optional<Integer> innermost(Node node) {
        return roots.contains(node) ? Optional.empty() : columnAxis(node);
    }
}
