package dev.weft.internal.pass;

import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Turns a convolution into a contraction of the input's {@link Patches} with the weights. The output's channels are the
 * columns, so constant weights are packed once, and vectors stay full however small the image is.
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
        List<Size> positions = new ArrayList<>(node.shape());
        positions.remove(1);
        Node result = weights.dim(0).is(op.groups())
                ? depthwise(builder, operands.get(0), weights, op, positions)
                : dense(builder, operands.get(0), weights, op);
        return Patches.channelsSecond(builder, builder.reshape(result, Axes.append(positions, List.of(node.dim(1)))));
    }

    private static Node dense(GraphBuilder builder, Node input, Node weights, Op.Convolve op) {
        Node patches = Patches.matrices(builder, input, weights, op);
        List<Size> shape = List.of(patches.dim(0), weights.dim(0).floorDiv(op.groups()), patches.dim(2));
        Node filters = builder.swapAxes(builder.reshape(Patches.channelsLast(builder, weights), shape), 1, 2);
        return builder.swapAxes(builder.contract(patches, filters), 0, 1);
    }

    /** With one filter to a group nothing is reused, so this is a plain sum over the taps. */
    private static Node depthwise(
            GraphBuilder builder, Node input, Node weights, Op.Convolve op, List<Size> positions) {
        List<Integer> tapsFirst = new ArrayList<>(GraphBuilder.allAxes(weights));
        Collections.rotate(tapsFirst, -FIRST_SPATIAL_AXIS);
        Node filters = builder.permute(weights, tapsFirst);
        List<Size> shape = Axes.append(positions, filters.shape());
        List<Integer> summed = IntStream.range(positions.size(), shape.size())
                .filter(axis -> axis != shape.size() - 2)
                .boxed()
                .toList();
        Node windows = builder.reshape(Patches.windows(builder, input, weights, op), shape);
        return ContractionShaping.sumOfProducts(builder, windows, filters, shape, summed, input.dtype());
    }
}
