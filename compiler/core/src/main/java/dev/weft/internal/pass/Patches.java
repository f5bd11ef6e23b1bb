package dev.weft.internal.pass;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.ConvolutionAxis;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The input of a convolution as [images, channels, taps..., positions...]. It is a view, so no patch matrix is stored.
 *
 * <p>With strides of 1, the positions can instead run through the padded image as one line, over the ends of its rows.
 * That computes a few results in vain, but makes each tap's elements one contiguous run rather than many short ones.
 *
 * @param grid the positions along each axis, those computed in vain included
 */
public record Patches(Node view, List<Size> grid) {
    private static final int FIRST_SPATIAL_AXIS = 2;
    private static final double MOST_POSITIONS_PER_RESULT = 1.5;

    /** Returns the patches in whichever form a contraction reads faster. */
    public static Patches of(GraphBuilder builder, Node input, Node weights, Op.Convolve op) {
        Patches exact = exact(builder, input, weights, op);
        List<Size> kernel = spatial(weights);
        if (kernel.size() < 2
                || Size.product(kernel).is(1)
                || op.axes().stream().anyMatch(walk -> walk.stride() > 1 || !isStatic(walk))
                || Stream.concat(kernel.stream(), exact.grid.stream())
                        .anyMatch(size -> !size.isConstant() || size.is(0))) {
            return exact;
        }
        Node padded = padded(builder, input, op);
        List<Size> grid = new ArrayList<>(exact.grid);
        for (int i = 1; i < grid.size(); i++) {
            // The zeros before the next row also serve as those after this one.
            ConvolutionAxis walk = op.axes().get(i);
            Size shared = walk.padBefore().min(walk.padAfter()).max(Size.ZERO);
            grid.set(i, padded.dim(FIRST_SPATIAL_AXIS + i).minus(shared).max(grid.get(i)));
        }
        boolean pays = Size.product(grid).constant()
                <= MOST_POSITIONS_PER_RESULT * Size.product(exact.grid).constant();
        return pays ? new Patches(alongOneLine(builder, padded, kernel, op, grid), grid) : exact;
    }

    /** Returns the patches with one position for each result. */
    public static Patches exact(GraphBuilder builder, Node input, Node weights, Op.Convolve op) {
        Node x = padded(builder, input, op);
        List<Integer> order = new ArrayList<>(List.of(0, 1));
        for (int axis = FIRST_SPATIAL_AXIS; axis < input.rank(); axis++) {
            ConvolutionAxis walk = op.axes().get(axis - FIRST_SPATIAL_AXIS);
            x = builder.add(new Op.Window(axis, weights.dim(axis), walk.stride(), walk.dilation()), x);
            order.add(x.rank() - 1);
        }
        IntStream.range(FIRST_SPATIAL_AXIS, input.rank()).forEach(order::add);
        return new Patches(builder.permute(x, order), x.shape().subList(FIRST_SPATIAL_AXIS, input.rank()));
    }

    /** Returns the patches as [images, groups, depth, positions], where depth counts a group's channels and taps. */
    public Node matrices(GraphBuilder builder, Node weights, int groups) {
        Size depth = Size.product(weights.shape().subList(1, weights.rank()));
        return builder.reshape(view, List.of(view.dim(0), Size.of(groups), depth, Size.product(grid)));
    }

    private static Node alongOneLine(
            GraphBuilder builder, Node padded, List<Size> kernel, Op.Convolve op, List<Size> grid) {
        Node image = padded;
        long[] distances = new long[grid.size()];
        long pitch = 1;
        long overrun = 0;
        for (int i = grid.size() - 1; i > 0; i--) {
            image = builder.slice(image, FIRST_SPATIAL_AXIS + i, Size.ZERO, 1, grid.get(i));
            distances[i] = pitch * op.axes().get(i).dilation();
            overrun += distances[i] * (kernel.get(i).constant() - 1);
            pitch *= grid.get(i).constant();
        }
        distances[0] = pitch * op.axes().get(0).dilation();
        image = builder.pad(
                image, FIRST_SPATIAL_AXIS, Size.ZERO, Size.of(overrun).ceilDiv(pitch), zero(builder, image));
        Node x = builder.reshape(image, List.of(image.dim(0), image.dim(1), Size.product(spatial(image))));
        List<Integer> order = new ArrayList<>(List.of(0, 1));
        for (int i = 0; i < distances.length; i++) {
            x = builder.add(new Op.Window(FIRST_SPATIAL_AXIS, kernel.get(i), 1, distances[i]), x);
            order.add(x.rank() - 1);
        }
        order.add(FIRST_SPATIAL_AXIS);
        return builder.permute(builder.slice(x, FIRST_SPATIAL_AXIS, Size.ZERO, 1, Size.product(grid)), order);
    }

    private static Node padded(GraphBuilder builder, Node input, Op.Convolve op) {
        Node x = input;
        for (int axis = FIRST_SPATIAL_AXIS; axis < input.rank(); axis++) {
            ConvolutionAxis walk = op.axes().get(axis - FIRST_SPATIAL_AXIS);
            x = spread(builder, x, axis, walk.inputDilation());
            x = builder.pad(
                    x, axis, walk.padBefore().max(Size.ZERO), walk.padAfter().max(Size.ZERO), zero(builder, x));
            Size cropped = walk.padBefore().negate().max(Size.ZERO);
            x = builder.slice(x, axis, cropped, 1, walk.paddedLength(input.dim(axis)));
        }
        return x;
    }

    /** Follows each element with zeros. The extra ones after the last are padding, or else cropped. */
    private static Node spread(GraphBuilder builder, Node x, int axis, long distance) {
        if (distance == 1) {
            return x;
        }
        List<Size> apart = new ArrayList<>(x.shape());
        apart.add(axis + 1, Size.ONE);
        List<Size> merged = new ArrayList<>(x.shape());
        merged.set(axis, x.dim(axis).times(distance));
        Node followed =
                builder.pad(builder.reshape(x, apart), axis + 1, Size.ZERO, Size.of(distance - 1), zero(builder, x));
        return builder.reshape(followed, merged);
    }

    private static boolean isStatic(ConvolutionAxis walk) {
        return walk.padBefore().isConstant() && walk.padAfter().isConstant();
    }

    private static Node zero(GraphBuilder builder, Node x) {
        return builder.constant(NdArray.scalar(x.dtype(), 0L));
    }

    private static List<Size> spatial(Node x) {
        return x.shape().subList(FIRST_SPATIAL_AXIS, x.rank());
    }
}
