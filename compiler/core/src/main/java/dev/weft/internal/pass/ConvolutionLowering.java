package dev.weft.internal.pass;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.ConvolutionAxis;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Turns a convolution into a contraction of the weights with windows of the input. The windows are views, so no patch
 * matrix is stored. With the weights on the left, the output's positions are the columns, which lie in memory order.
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
        Node windows = windows(builder, operands.get(0), weights, op);
        Size images = node.dim(0);
        Size groups = Size.of(op.groups());
        List<Size> taps = weights.shape().subList(1, weights.rank());
        List<Size> positions = node.shape().subList(FIRST_SPATIAL_AXIS, node.rank());
        if (weights.dim(0).equals(groups)) {
            // With one filter to a group nothing is reused, and unmerged axes spare the kernel its divisions.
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
        Node right = builder.reshape(windows, List.of(images, groups, depth, Size.product(positions)));
        return builder.reshape(builder.contract(left, right), node.shape());
    }

    /** Returns the input as [images, channels, taps..., positions...]. */
    private static Node windows(GraphBuilder builder, Node input, Node weights, Op.Convolve op) {
        Node x = input;
        for (int axis = FIRST_SPATIAL_AXIS; axis < input.rank(); axis++) {
            x = padded(builder, x, axis, op.axes().get(axis - FIRST_SPATIAL_AXIS));
        }
        List<Integer> order = new ArrayList<>(List.of(0, 1));
        for (int axis = FIRST_SPATIAL_AXIS; axis < input.rank(); axis++) {
            ConvolutionAxis walk = op.axes().get(axis - FIRST_SPATIAL_AXIS);
            x = builder.add(new Op.Window(axis, weights.dim(axis), walk.stride(), walk.dilation()), x);
            order.add(x.rank() - 1);
        }
        IntStream.range(FIRST_SPATIAL_AXIS, input.rank()).forEach(order::add);
        return builder.permute(x, order);
    }

    private static Node padded(GraphBuilder builder, Node input, int axis, ConvolutionAxis walk) {
        Node zero = builder.constant(NdArray.scalar(input.dtype(), 0L));
        Node spread = spread(builder, input, axis, walk.inputDilation(), zero);
        Node padded = builder.pad(
                spread, axis, walk.padBefore().max(Size.ZERO), walk.padAfter().max(Size.ZERO), zero);
        Size cropped = walk.padBefore().negate().max(Size.ZERO);
        return builder.slice(padded, axis, cropped, 1, walk.paddedLength(input.dim(axis)));
    }

    /** Follows each element with zeros. The extra ones after the last are padding, or else cropped. */
    private static Node spread(GraphBuilder builder, Node x, int axis, long distance, Node zero) {
        if (distance == 1) {
            return x;
        }
        List<Size> apart = new ArrayList<>(x.shape());
        apart.add(axis + 1, Size.ONE);
        List<Size> merged = new ArrayList<>(x.shape());
        merged.set(axis, x.dim(axis).times(distance));
        Node followed = builder.pad(builder.reshape(x, apart), axis + 1, Size.ZERO, Size.of(distance - 1), zero);
        return builder.reshape(followed, merged);
    }

    private static List<Size> join(List<Size> first, List<Size> second, List<Size> third) {
        return Stream.of(first, second, third).flatMap(List::stream).toList();
    }
}
