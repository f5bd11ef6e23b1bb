package dev.weft.internal.schedule;

import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Chooses which axis of each stored node is innermost in memory. The others keep their order.
 *
 * <p>A contraction writes its columns side by side. Whatever is computed from it keeps that axis innermost, wherever
 * views move it. So the layers of a convolutional network, whose channels are columns, never transpose anything.
 */
final class StorageOrder {
    private final Set<Node> roots;
    /** The nodes that come from a contraction and still have its columns as one of their axes. */
    private final Map<Node, Integer> columnAxes = new HashMap<>();

    /** Takes the nodes operands first. */
    StorageOrder(List<Node> nodes, Set<Node> roots) {
        this.roots = roots;
        for (Node node : nodes) {
            inherit(node).filter(axis -> !node.dim(axis).is(1)).ifPresent(axis -> columnAxes.put(node, axis));
        }
    }

    /** Returns the axis along which the kernels that use the node will sweep, if that is decided. */
    Optional<Integer> columnAxis(Node node) {
        return Optional.ofNullable(columnAxes.get(node));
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

    /** Callers see the roots, and a concat that is written in parts places them in row-major order. */
    private Optional<Integer> innermost(Node node) {
        boolean rowMajor = roots.contains(node) || (node.kind() == Kind.CONCAT && !Cone.isInlined(node));
        return rowMajor ? Optional.empty() : columnAxis(node);
    }

    private Optional<Integer> inherit(Node node) {
        return switch (node.kind()) {
            case CONTRACT, ATTENTION -> Optional.of(node.rank() - 1);
            case CAST, BITCAST, EXPAND, SLICE, WINDOW, PAD, SCAN -> columnAxis(node.operand(0));
            case MAP, CONCAT -> amongOperands(node);
            case PERMUTE ->
                columnAxis(node.operand(0)).map(node.op(Op.Permute.class).axes()::indexOf);
            case RESHAPE -> columnAxis(node.operand(0)).flatMap(axis -> withSameStride(node, axis));
            case REDUCE -> {
                List<Integer> gone = node.op(Op.Reduce.class).axes();
                yield columnAxis(node.operand(0))
                        .filter(axis -> !gone.contains(axis))
                        .map(axis -> axis
                                - (int) gone.stream()
                                        .filter(other -> other < axis)
                                        .count());
            }
            default -> Optional.empty();
        };
    }

    /** A broadcast operand is small, so it has a say only among its like. */
    private Optional<Integer> amongOperands(Node node) {
        List<Node> full = node.operands().stream()
                .filter(operand -> operand.kind() != Kind.EXPAND)
                .toList();
        return (full.isEmpty() ? node.operands() : full)
                .stream().flatMap(operand -> columnAxis(operand).stream()).findFirst();
    }

    private static Optional<Integer> withSameStride(Node reshape, int operandAxis) {
        Size stride = stride(reshape.operand(0), operandAxis);
        return IntStream.range(0, reshape.rank())
                .filter(axis ->
                        !reshape.dim(axis).is(1) && stride(reshape, axis).equals(stride))
                .boxed()
                .findFirst();
    }

    private static Size stride(Node node, int axis) {
        return Size.product(node.shape().subList(axis + 1, node.rank()));
    }
}
