package dev.weft.internal.pass;

import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Turns a convolution into a contraction of the weights with the input's {@link Patches}. With the weights on the left,
 * the output's positions are the columns, which lie in memory order.
 */
final class ConvolutionLowering {
    private static final int FIRST_SPATIAL_AXIS = 2;

    private ConvolutionLowering() {}

    static IrGraph run(IrGraph graph) {
        return Pass.rewriteWhere(graph, node -> node.kind() == Kind.CONVOLVE, ConvolutionLowering::lower);
    }

    private static Node lower(GraphBuilder builder, Node node, List<Node> operands) {
        Op.Convolve op = node.op(Op.Convolve.class);
        Node weights = operands.get(1);
        Size images = node.dim(0);
        Size groups = Size.of(op.groups());
        List<Size> taps = weights.shape().subList(1, weights.rank());
        List<Size> positions = node.shape().subList(FIRST_SPATIAL_AXIS, node.rank());
        if (weights.dim(0).equals(groups)) {
            // With one filter to a group nothing is reused, and unmerged axes spare the kernel its divisions.
            Node windows = Patches.exact(builder, operands.get(0), weights, op).view();
            List<Size> shape = join(List.of(images, groups), taps, positions);
            Node filters = builder.reshape(
                    weights, join(List.of(groups), taps, Collections.nCopies(positions.size(), Size.ONE)));
            List<Integer> tapAxes = IntStream.range(2, 2 + taps.size()).boxed().toList();
            return ContractionShaping.sumOfProducts(
                    builder, filters, builder.reshape(windows, shape), shape, tapAxes, node.dtype());
        }
        Size filters = weights.dim(0).floorDiv(groups);
        Size depth = Size.product(taps);
        Node left = builder.broadcast(
                builder.reshape(weights, List.of(groups, filters, depth)), List.of(images, groups, filters, depth));
        Patches patches = Patches.of(builder, operands.get(0), weights, op);
        Node product = builder.contract(left, patches.matrices(builder, weights, op.groups()));
        Node result = builder.reshape(product, join(List.of(images), List.of(node.dim(1)), patches.grid()));
        for (int axis = FIRST_SPATIAL_AXIS; axis < node.rank(); axis++) {
            result = builder.slice(result, axis, Size.ZERO, 1, node.dim(axis));
        }
        return result;
    }

    private static List<Size> join(List<Size> first, List<Size> second, List<Size> third) {
        return Stream.of(first, second, third).flatMap(List::stream).toList();
    }
}
