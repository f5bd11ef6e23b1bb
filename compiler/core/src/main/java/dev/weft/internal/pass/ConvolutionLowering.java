package dev.weft.internal.pass;

import dev.weft.internal.graph.ColumnAxes;
import dev.weft.internal.graph.ConvolutionAxis;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.kernel.ConvolutionKernel;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Turns a convolution into a contraction of the input's {@link Patches} with the weights. The output's channels are the
 * columns, so constant weights are packed once, and vectors stay full however small the image is. Those for
 * which the backend has a kernel of its own are kept, with two spatial axes. It is told whether their input will be channels-last.
 */
final class ConvolutionLowering {
    private static final int FIRST_SPATIAL_AXIS = 2;

    /** Keeps a kernel's strides, dilations and padding, and their products, within an int. */
    private static final long LARGEST_STEP = 1 << 10;

    private ConvolutionLowering() {}

    static IrGraph run(IrGraph graph, BiPredicate<Node, Boolean> wanted) {
        List<Node> nodes = graph.nodes();
        if (nodes.stream().noneMatch(node -> node.kind() == Kind.CONVOLVE)) {
            return graph;
        }
        ColumnAxes columns = new ColumnAxes(nodes);
        return Pass.rewriteWhere(graph, node -> node.kind() == Kind.CONVOLVE, (builder, node, operands) -> {
            boolean channelsLast = columns.areAt(node.operand(0), 1);
            if (suitsKernel(node)) {
                Node planar = planar(builder, node.op(Op.Convolve.class), operands);
                if (wanted.test(planar, channelsLast)) {
                    return builder.reshape(planar, node.shape());
                }
            }
            return lower(builder, node, operands, !channelsLast && hasRunsOfTaps(node));
        });
    }

    /** Lowers every convolution that fails the test, and leaves the others as they are. */
    static IrGraph runExcept(IrGraph graph, Predicate<Node> kept) {
        return Pass.rewriteWhere(
                graph,
                node -> node.kind() == Kind.CONVOLVE && !kept.test(node),
                (builder, node, operands) -> lower(builder, node, operands, false));
    }

    /** Tells whether a {@link ConvolutionKernel} can express the convolution. */
    private static boolean suitsKernel(Node node) {
        Op.Convolve op = node.op(Op.Convolve.class);
        Node weights = node.operand(1);
        return (op.axes().size() == 1 || op.axes().size() == 2)
                && weights.type().isStatic()
                && !weights.type().count().is(0)
                && op.axes().stream()
                        .allMatch(axis -> axis.inputDilation() == 1
                                && axis.padBefore().isConstant()
                                && LongStream.of(
                                                axis.stride(),
                                                axis.dilation(),
                                                axis.padBefore().constant())
                                        .allMatch(value -> -LARGEST_STEP < value && value < LARGEST_STEP));
    }

    /** A line is an image of one row. */
    private static Node planar(GraphBuilder builder, Op.Convolve op, List<Node> operands) {
        if (op.axes().size() == 2) {
            return builder.add(op, operands);
        }
        ConvolutionAxis still = new ConvolutionAxis(1, Size.ZERO, Size.ZERO, 1, 1);
        return builder.add(
                new Op.Convolve(List.of(still, op.axes().get(0)), op.groups(), op.termByTerm()),
                operands.stream()
                        .map(operand -> Reshaping.unsqueeze(builder, operand, FIRST_SPATIAL_AXIS))
                        .toList());
    }

    /** Tells whether a row of taps is one piece of an image that is stored as planes. Padding would store it anew, channels last. */
    private static boolean hasRunsOfTaps(Node node) {
        List<ConvolutionAxis> axes = node.op(Op.Convolve.class).axes();
        return !axes.isEmpty()
                && axes.stream().allMatch(axis -> axis.inputDilation() == 1 && !axis.isPadded())
                && axes.get(axes.size() - 1).dilation() == 1
                && !node.operand(1).dim(-1).is(1);
    }

    private static Node lower(GraphBuilder builder, Node node, List<Node> operands, boolean byPlanes) {
        Op.Convolve op = node.op(Op.Convolve.class);
        Node weights = operands.get(1);
        List<Size> positions = new ArrayList<>(node.shape());
        positions.remove(1);
        Node result = weights.dim(0).is(op.groups())
                ? depthwise(builder, operands.get(0), weights, op, positions)
                : dense(builder, operands.get(0), weights, op, byPlanes);
        return Patches.channelsSecond(builder, builder.reshape(result, Axes.append(positions, List.of(node.dim(1)))));
    }

    private static Node dense(GraphBuilder builder, Node input, Node weights, Op.Convolve op, boolean byPlanes) {
        Node patches = byPlanes
                ? Patches.planarMatrices(builder, input, weights, op)
                : Patches.matrices(builder, input, weights, op);
        Node ordered = byPlanes ? weights : Patches.channelsLast(builder, weights);
        List<Size> shape = List.of(patches.dim(0), weights.dim(0).floorDiv(op.groups()), patches.dim(2));
        Node filters = builder.swapAxes(builder.reshape(ordered, shape), 1, 2);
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
