package dev.weft.internal.graph;

import dev.weft.internal.size.Size;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Follows the columns of each product through whatever is computed from it, wherever views move them. */
public final class ColumnAxes {
    private static final int IMAGE_RANK = 4;

    /** The nodes that come from a product and still have its columns as one of their axes. */
    private final Map<Node, Integer> axes = new HashMap<>();

    /** Takes the nodes operands first. */
    public ColumnAxes(List<Node> nodes) {
        for (Node node : nodes) {
            inherit(node).filter(axis -> !node.dim(axis).is(1)).ifPresent(axis -> axes.put(node, axis));
        }
    }

    public Optional<Integer> of(Node node) {
        return Optional.ofNullable(axes.get(node));
    }

    /** Tells whether the node has columns, and has them on this axis. */
    public boolean areAt(Node node, int axis) {
        return axes.getOrDefault(node, -1) == axis;
    }

    /** Tells whether the node is a concat of channels. The last axis of a sequence holds features, which come in small parts. */
    public boolean areJoinedBy(Node node) {
        return node.op() instanceof Op.Concat concat
                && areAt(node, concat.axis())
                && (node.rank() >= IMAGE_RANK || concat.axis() < node.rank() - 1);
    }

    private Optional<Integer> inherit(Node node) {
        return switch (node.kind()) {
            case CONTRACT, ATTENTION -> Optional.of(node.rank() - 1);
            case CONVOLVE -> Optional.of(1);
            case CAST, BITCAST, STOP_GRADIENT, BARRIER, EXPAND, SLICE, WINDOW, PAD, SCAN -> of(node.operand(0));
            case GATHER ->
                of(node.operand(0))
                        .filter(axis -> axis != node.op(Op.Gather.class).axis());
            case MAP, CONCAT -> amongOperands(node);
            case PERMUTE -> of(node.operand(0)).map(node.op(Op.Permute.class).axes()::indexOf);
            case RESHAPE ->
                of(node.operand(0)).flatMap(axis -> withSameStride(node, axis).or(() -> shuffledChannels(node, axis)));
            case REDUCE -> {
                List<Integer> gone = node.op(Op.Reduce.class).axes();
                yield of(node.operand(0))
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
                .stream().flatMap(operand -> of(operand).stream()).findFirst();
    }

    private static Optional<Integer> withSameStride(Node reshape, int operandAxis) {
        Size stride = stride(reshape.operand(0), operandAxis);
        return IntStream.range(0, reshape.rank())
                .filter(axis ->
                        !reshape.dim(axis).is(1) && stride(reshape, axis).equals(stride))
                .boxed()
                .findFirst();
    }

    /** A shuffle merges the columns with an axis that it has moved after them. */
    private static Optional<Integer> shuffledChannels(Node reshape, int operandAxis) {
        Node operand = reshape.operand(0);
        boolean merged = reshape.rank() >= IMAGE_RANK
                && operandAxis == 1
                && operand.rank() == reshape.rank() + 1
                && operand.dim(0).equals(reshape.dim(0))
                && stride(operand, 2).equals(stride(reshape, 1));
        return merged ? Optional.of(1) : Optional.empty();
    }

    private static Size stride(Node node, int axis) {
        return Size.product(node.shape().subList(axis + 1, node.rank()));
    }
}
