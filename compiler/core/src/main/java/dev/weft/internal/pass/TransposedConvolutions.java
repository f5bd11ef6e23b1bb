package dev.weft.internal.pass;

import static dev.weft.internal.ops.Convolutions.FIRST_SPATIAL;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.ConvolutionAxis;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Spares transposed convolutions their multiplications by the zeros between the input's elements. Where those are spread
 * {@code s} apart, every {@code s}th result meets the same taps. So an ordinary convolution computes each such phase as further
 * channels, and views interleave them.
 */
final class TransposedConvolutions {
    private TransposedConvolutions() {}

    static IrGraph run(IrGraph graph) {
        return Pass.rewriteWhere(graph, TransposedConvolutions::hasEqualPhases, TransposedConvolutions::byPhases);
    }

    /** Phases with fewer taps would need weights of zero, which would spread an infinity further than the filter reaches. */
    private static boolean hasEqualPhases(Node node) {
        if (!(node.op() instanceof Op.Convolve op) || op.groups() > 1) {
            return false;
        }
        return op.axes().stream().anyMatch(axis -> axis.inputDilation() > 1)
                && IntStream.range(0, op.axes().size()).allMatch(i -> {
                    ConvolutionAxis axis = op.axes().get(i);
                    Size taps = node.operand(1).dim(FIRST_SPATIAL + i);
                    return axis.stride() == 1
                            && axis.dilation() == 1
                            && axis.padBefore().isConstant()
                            && axis.padAfter().isConstant()
                            && axis.padBefore().plus(1).isAtMost(taps)
                            && taps.isConstant()
                            && taps.constant() % axis.inputDilation() == 0;
                });
    }

    private static Node byPhases(GraphBuilder builder, Node node, List<Node> operands) {
        List<ConvolutionAxis> axes = node.op(Op.Convolve.class).axes();
        List<Size> steps =
                axes.stream().map(axis -> Size.of(axis.inputDilation())).toList();
        Node filters = phaseFilters(builder, operands.get(1), steps);
        List<ConvolutionAxis> full = filters.shape().stream()
                .skip(FIRST_SPATIAL)
                .map(taps -> new ConvolutionAxis(1, taps.minus(1), taps.minus(1), 1, 1))
                .toList();
        Node phases = builder.add(new Op.Convolve(full, 1), operands.get(0), filters);
        Node result = interleave(builder, phases, steps, node.dim(1));
        Node zero = builder.constant(NdArray.scalar(node.dtype(), 0L));
        for (int i = 0; i < axes.size(); i++) {
            int axis = FIRST_SPATIAL + i;
            Size reach = operands.get(1).dim(axis).minus(1);
            Size beyond = axes.get(i).padAfter().minus(reach).max(Size.ZERO);
            result = builder.pad(result, axis, Size.ZERO, beyond, zero);
            result = builder.slice(result, axis, reach.minus(axes.get(i).padBefore()), 1, node.dim(axis));
        }
        return result;
    }

    /** Turns [out, in, taps...] into [phases... * out, in, taps of a phase...]. The first phase has the last taps. */
    private static Node phaseFilters(GraphBuilder builder, Node weights, List<Size> steps) {
        List<Size> split = new ArrayList<>(weights.shape().subList(0, FIRST_SPATIAL));
        List<Size> merged = new ArrayList<>(List.of(Size.product(steps).times(weights.dim(0)), weights.dim(1)));
        List<Integer> phaseAxes = new ArrayList<>();
        for (int i = 0; i < steps.size(); i++) {
            Size taps = weights.dim(FIRST_SPATIAL + i).floorDiv(steps.get(i));
            split.addAll(List.of(taps, steps.get(i)));
            merged.add(taps);
            phaseAxes.add(split.size() - 1);
        }
        Node filters = builder.reshape(weights, split);
        for (int axis : phaseAxes) {
            filters = builder.flip(filters, axis);
        }
        List<Integer> order = Axes.append(phaseAxes, Axes.without(GraphBuilder.allAxes(filters), phaseAxes));
        return builder.reshape(builder.permute(filters, order), merged);
    }

    /** Turns [images, phases... * channels, positions...] into [images, channels, positions * phases...]. */
    private static Node interleave(GraphBuilder builder, Node phases, List<Size> steps, Size channels) {
        int channelAxis = 1 + steps.size();
        Node split = builder.reshape(phases, Axes.splice(phases.shape(), 1, Axes.append(steps, List.of(channels))));
        List<Integer> order = new ArrayList<>(List.of(0, channelAxis));
        List<Size> shape = new ArrayList<>(List.of(phases.dim(0), channels));
        for (int i = 0; i < steps.size(); i++) {
            order.addAll(List.of(channelAxis + 1 + i, 1 + i));
            shape.add(phases.dim(FIRST_SPATIAL + i).times(steps.get(i)));
        }
        return builder.reshape(builder.permute(split, order), shape);
    }
}
