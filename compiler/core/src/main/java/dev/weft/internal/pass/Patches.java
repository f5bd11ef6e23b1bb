package dev.weft.internal.pass;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.ConvolutionAxis;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The patches of a convolution's input. They are views, so no patch matrix is stored. */
public final class Patches {
    private static final int FIRST_SPATIAL_AXIS = 2;

    private Patches() {}

    /** Returns [groups, images * positions, taps * channels of a group], over an image whose channels are last. */
    public static Node matrices(GraphBuilder builder, Node input, Node weights, Op.Convolve op) {
        int spatial = op.axes().size();
        Node windows = slide(builder, channelsLast(builder, input), 1, weights, op);
        Size groups = Size.of(op.groups());
        Size rows = Size.product(windows.shape().subList(0, spatial + 1));
        Size taps = Size.product(weights.shape().subList(FIRST_SPATIAL_AXIS, weights.rank()));
        Node split =
                builder.reshape(moveToEnd(builder, windows, spatial + 1), List.of(rows, taps, groups, weights.dim(1)));
        return builder.reshape(
                builder.permute(split, List.of(2, 0, 1, 3)), List.of(groups, rows, taps.times(weights.dim(1))));
    }

    /** Returns [groups, images * positions, channels of a group * taps], over the image as it is. */
    static Node planarMatrices(GraphBuilder builder, Node input, Node weights, Op.Convolve op) {
        int spatial = op.axes().size();
        Node windows = slide(builder, input, FIRST_SPATIAL_AXIS, weights, op);
        List<Integer> channelsBeforeTaps = new ArrayList<>(GraphBuilder.allAxes(windows));
        Collections.rotate(channelsBeforeTaps.subList(1, FIRST_SPATIAL_AXIS + spatial), -1);
        Node moved = builder.permute(windows, channelsBeforeTaps);
        Size rows = Size.product(moved.shape().subList(0, spatial + 1));
        Size terms = Size.product(weights.shape().subList(1, weights.rank()));
        return builder.swapAxes(builder.reshape(moved, List.of(rows, Size.of(op.groups()), terms)), 0, 1);
    }

    /** Returns [images, positions..., taps..., channels], over the image as it is. */
    static Node windows(GraphBuilder builder, Node input, Node weights, Op.Convolve op) {
        return channelsLast(builder, slide(builder, input, FIRST_SPATIAL_AXIS, weights, op));
    }

    /** Moves axis 1, where images and filters have their channels, to the end. */
    public static Node channelsLast(GraphBuilder builder, Node x) {
        return moveToEnd(builder, x, 1);
    }

    /** Undoes {@link #channelsLast}. */
    public static Node channelsSecond(GraphBuilder builder, Node x) {
        List<Integer> axes = new ArrayList<>(GraphBuilder.allAxes(x));
        Collections.rotate(axes.subList(1, x.rank()), 1);
        return builder.permute(x, axes);
    }

    private static Node moveToEnd(GraphBuilder builder, Node x, int axis) {
        List<Integer> axes = new ArrayList<>(GraphBuilder.allAxes(x));
        Collections.rotate(axes.subList(axis, x.rank()), -1);
        return builder.permute(x, axes);
    }

    /** Pads the spatial axes, which start at {@code first}, and appends an axis of taps for each. */
    private static Node slide(GraphBuilder builder, Node image, int first, Node weights, Op.Convolve op) {
        Node x = image;
        for (int i = 0; i < op.axes().size(); i++) {
            ConvolutionAxis walk = op.axes().get(i);
            int axis = first + i;
            // The zeros after the last element are padding, or else cropped.
            x = Reshaping.spread(builder, x, axis, walk.inputDilation());
            x = builder.pad(
                    x, axis, walk.padBefore().max(Size.ZERO), walk.padAfter().max(Size.ZERO), zero(builder, x));
            Size cropped = walk.padBefore().negate().max(Size.ZERO);
            x = builder.slice(x, axis, cropped, 1, walk.paddedLength(image.dim(axis)));
        }
        for (int i = 0; i < op.axes().size(); i++) {
            ConvolutionAxis walk = op.axes().get(i);
            x = builder.add(
                    new Op.Window(first + i, weights.dim(FIRST_SPATIAL_AXIS + i), walk.stride(), walk.dilation()), x);
        }
        return x;
    }

    private static Node zero(GraphBuilder builder, Node x) {
        return builder.constant(NdArray.scalar(x.dtype(), 0L));
    }
}
