package dev.weft.internal.kernel;

import dev.weft.array.DType;
import dev.weft.internal.graph.ConvolutionAxis;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.shape.Shape;
import java.util.ArrayList;
import java.util.List;

/**
 * Slides filters over images, and runs the stores for each {@code y}, {@code x} and {@code n} of the result. They see the sum as
 * {@link Form.Product}. Unlike a contraction of patches, it tells the backend which terms neighbouring sums share. Only a backend
 * that asks for such kernels gets them.
 *
 * @param k numbers a filter's weights: by the tap's row, then its column, and then by the channels of its group
 * @param source the loops of the image, which are its rows, columns and channels
 * @param pixel an element of the image, in terms of the batch and the source. Beyond its edges the image is zero.
 * @param weight an element of the filters, in terms of {@code k} and {@code n}
 */
public record ConvolutionKernel(
        List<Var> batch,
        Var y,
        Var x,
        Var n,
        Var k,
        Source source,
        Stencil stencil,
        Expr pixel,
        Expr weight,
        List<Store> stores)
        implements Kernel {
    /** The loops over one image. */
    public record Source(Var y, Var x, Var channel) {}

    /** How the window moves along one axis. The first one starts so many positions {@code before} the image. */
    public record Slide(int taps, int stride, int dilation, int before) {
        /** Returns how many positions one window covers. */
        public int span() {
            return (taps - 1) * dilation + 1;
        }
    }

    /**
     * Which elements go into a sum.
     *
     * @param groups into how many equal parts the channels and the filters fall. A filter sees the channels of its part alone.
     * @param termByTerm as in {@link Op.Convolve}
     */
    public record Stencil(Slide down, Slide across, long groups, boolean termByTerm) {
        /** Describes a graph's convolution that has two spatial axes and static filters. */
        public static Stencil of(Node convolution) {
            Op.Convolve op = convolution.op(Op.Convolve.class);
            return new Stencil(slide(convolution, 0), slide(convolution, 1), op.groups(), op.termByTerm());
        }

        private static Slide slide(Node convolution, int spatialAxis) {
            ConvolutionAxis axis = convolution.op(Op.Convolve.class).axes().get(spatialAxis);
            return new Slide(
                    (int) convolution.operand(1).dim(spatialAxis - 2).constant(),
                    (int) axis.stride(),
                    (int) axis.dilation(),
                    (int) axis.padBefore().constant());
        }

        public int taps() {
            return down.taps * across.taps;
        }
    }

    /** Takes the batch, the result's three loops, {@code k}, and the source's three loops. */
    public static ConvolutionKernel of(
            List<List<Var>> nests, Stencil stencil, List<Expr> operands, List<Store> stores) {
        List<Var> loops = nests.stream().skip(1).map(nest -> nest.get(0)).toList();
        return new ConvolutionKernel(
                nests.get(0),
                loops.get(0),
                loops.get(1),
                loops.get(2),
                loops.get(3),
                new Source(loops.get(4), loops.get(5), loops.get(6)),
                stencil,
                operands.get(0),
                operands.get(1),
                stores);
    }

    public DType accumulator() {
        return pixel.dtype();
    }

    /** Returns the loops of the multiply-adds that a direct evaluation would make, of which the last is the summed one. */
    public List<Var> productLoops() {
        List<Var> loops = new ArrayList<>(batch);
        loops.addAll(List.of(y, x, n, k));
        return loops;
    }

    @Override
    public Shape shape() {
        return Shape.CONVOLUTION;
    }

    @Override
    public List<List<Var>> nests() {
        List<List<Var>> nests = new ArrayList<>(List.of(batch));
        List.of(y, x, n, k, source.y, source.x, source.channel).forEach(loop -> nests.add(List.of(loop)));
        return nests;
    }

    @Override
    public List<Expr> operands() {
        return List.of(pixel, weight);
    }

    @Override
    public Kernel with(List<List<Var>> nests, List<Expr> operands, List<Store> newStores) {
        return of(nests, stencil, operands, newStores);
    }
}
