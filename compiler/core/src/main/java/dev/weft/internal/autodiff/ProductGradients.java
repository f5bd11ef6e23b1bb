package dev.weft.internal.autodiff;

import static dev.weft.internal.ops.Convolutions.FIRST_SPATIAL;

import dev.weft.internal.graph.ConvolutionAxis;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Convolutions;
import dev.weft.internal.ops.Types;
import dev.weft.internal.pass.Patches;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** The gradients of contractions and convolutions, which are contractions and convolutions again. */
final class ProductGradients extends Formulas {
    private static final int FEWEST_PARTS = 8;

    ProductGradients(GraphBuilder b) {
        super(b);
    }

    Node contract(Node y, int position, Node g) {
        Node other = transpose(b.cast(y.operand(1 - position), y.dtype()));
        Node left = position == 0 ? g : other;
        Node right = position == 0 ? other : g;
        // A linear layer's weights are transposed, and their update should find its gradient in their own order.
        Node share = isTransposed(y.operand(position))
                ? transpose(b.contract(transpose(right), transpose(left)))
                : b.contract(left, right);
        return b.cast(share, y.operand(position).dtype());
    }

    private static boolean isTransposed(Node matrices) {
        int last = matrices.rank() - 1;
        return matrices.op() instanceof Op.Permute permute && permute.axes().get(last - 1) == last;
    }

    Node convolve(Node y, int position, Node g) {
        Op.Convolve op = y.op(Op.Convolve.class);
        return position == 0
                ? byInput(op, y.operand(0), y.operand(1), g)
                : byWeights(op, y.operand(0), y.operand(1), g);
    }

    /** Convolves the gradient with the mirrored filters; the stride and the input's dilation change places. */
    private Node byInput(Op.Convolve op, Node x, Node weights, Node g) {
        Node filters = Convolutions.mirrored(b, weights, op.groups());
        List<ConvolutionAxis> walks = new ArrayList<>();
        for (ConvolutionAxis walk : op.axes()) {
            int axis = FIRST_SPATIAL + walks.size();
            Size before = weights.dim(axis).minus(1).times(walk.dilation()).minus(walk.padBefore());
            ConvolutionAxis back = new ConvolutionAxis(
                    /* stride= */ walk.inputDilation(),
                    before,
                    Size.ZERO,
                    walk.dilation(),
                    /* inputDilation= */ walk.stride());
            walks.add(endingAfter(x.dim(axis), back, g.dim(axis), weights.dim(axis)));
        }
        Node share = b.add(new Op.Convolve(walks, op.groups()), g, filters);
        return Broadcasting.exactly(b, share, x.shape(), () -> "grad: a convolution does not cover " + x.shape());
    }

    /** Multiplies the input's patches by the gradient, summing over images and positions. */
    private Node byWeights(Op.Convolve op, Node x, Node weights, Node g) {
        Node patches = Patches.matrices(b, x, weights, op);
        Size groups = patches.dim(0);
        Size filters = weights.dim(0).floorDiv(groups);
        Size positions = Size.product(g.shape().subList(FIRST_SPATIAL, g.rank()));
        // Small results cost less to store for each part of the batch than their operands, and give every thread work.
        boolean small = patches.dim(2)
                .times(filters)
                .isAtMost(positions.times(weights.dim(1).plus(filters)));
        Size parts = small ? partsOfBatch(g.dim(0)) : Size.ONE;
        Size depth = parts.equals(g.dim(0)) ? positions : patches.dim(1).floorDiv(parts);
        Node left = transpose(b.reshape(patches, List.of(groups, parts, depth, patches.dim(2))));
        Node right = moveAxis(b.reshape(Patches.channelsLast(b, g), List.of(parts, depth, groups, filters)), 2, 0);
        Node share = b.cast(sum(b.add(new Op.Contract(Types.wide(g.dtype())), left, right), List.of(1)), g.dtype());
        return Patches.channelsSecond(
                b, b.reshape(transpose(share), Patches.channelsLast(b, weights).shape()));
    }

    /** Returns a divisor of the number of images. Each is a part of its own if there is no handy one. */
    private static Size partsOfBatch(Size images) {
        return LongStream.rangeClosed(FEWEST_PARTS, 2 * FEWEST_PARTS)
                .mapToObj(Size::of)
                .filter(parts -> images.divideExactly(parts).isPresent())
                .findFirst()
                .orElse(images);
    }

    /** Sets the padding after the input, which may crop it, so that the walk takes exactly this many steps. */
    private static ConvolutionAxis endingAfter(Size steps, ConvolutionAxis walk, Size input, Size taps) {
        Size needed = steps.minus(1)
                .times(walk.stride())
                .plus(taps.minus(1).times(walk.dilation()))
                .plus(1);
        Size after = needed.minus(walk.paddedLength(input));
        return new ConvolutionAxis(walk.stride(), walk.padBefore(), after, walk.dilation(), walk.inputDilation());
    }
}
