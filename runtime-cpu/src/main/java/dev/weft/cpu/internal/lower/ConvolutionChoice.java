package dev.weft.cpu.internal.lower;

import static dev.weft.cpu.internal.loops.WinogradLoops.POINTS;
import static dev.weft.cpu.internal.loops.WinogradLoops.RESULTS;
import static dev.weft.cpu.internal.loops.WinogradLoops.TAPS;

import dev.weft.array.DType;
import dev.weft.cpu.internal.loops.WindowSums;
import dev.weft.cpu.internal.math.Multiples;
import dev.weft.cpu.internal.product.SizedConvolution;
import dev.weft.internal.graph.ConvolutionAxis;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.kernel.ConvolutionKernel;
import dev.weft.internal.size.Size;
import java.util.stream.Stream;

/** Says which convolutions are faster as a {@link ConvolutionKernel}. The choice changes rounding, so it depends on shapes alone. */
public final class ConvolutionChoice {
    /** With fewer channels, most lanes of the transforms and windows would be idle. */
    private static final int FEWEST_CHANNELS = 8;

    // Bounds on the ring of rows that a task of window sums keeps.
    private static final int WIDEST_WINDOW = 32;
    private static final int LONGEST_STRIDE = 4;
    private static final int FEWEST_RESULTS = 4;

    /** Larger groups are matrix products in their own right. */
    private static final int MOST_TERMS = 1024;

    /** A deeper first layer repays the copying of its patches, and as a product it is faster on the first tier. */
    private static final int MOST_TERMS_OF_PLANES = 48;

    // What transforming one channel of a patch, in or out, and one filter of one channel cost, in multiply-adds.
    private static final double PATCH_COST = 320;
    private static final double FILTER_COST = 320;
    private static final int PATCHES_SHARING_FILTERS = 48;
    private static final int FEWEST_TILE_ROWS = 4;

    private ConvolutionChoice() {}

    /** Vectors run across channels. Only Winograd's convolutions have enough work for each pixel to repay gathering those. */
    public static boolean pays(Node convolution, boolean channelsLast) {
        ConvolutionKernel.Stencil stencil = ConvolutionKernel.Stencil.of(convolution);
        DType type = convolution.dtype();
        if ((type != DType.F32 && !type.isHalf()) || stencil.taps() == 1) {
            return false;
        }
        long channels = convolution.operand(1).dim(1).constant() * stencil.groups();
        long filters = convolution.dim(1).constant();
        if (channels < FEWEST_CHANNELS) {
            return suitsWindowSums(stencil, convolution.dim(-1)) && isSmallFirstLayer(stencil, channels, filters);
        }
        if (stencil.groups() > 1) {
            return channelsLast
                    && suitsWindowSums(stencil, convolution.dim(-1))
                    && hasSmallGroups(stencil, convolution.operand(1));
        }
        return (channelsLast && isPadded(convolution))
                || suitsWinograd(stencil, channels, filters, convolution.dim(2), convolution.dim(3));
    }

    /** Tells whether an image has so few channels that each is read along its rows, as a plane of its own. */
    public static boolean readsPlanes(ConvolutionKernel kernel) {
        return kernel.source().channel().extent().constant() < FEWEST_CHANNELS;
    }

    public static SizedConvolution.Method method(ConvolutionKernel kernel) {
        if (readsPlanes(kernel)) {
            return SizedConvolution.Method.PLANE_SUMS;
        }
        if (kernel.stencil().groups() > 1) {
            return SizedConvolution.Method.WINDOW_SUMS;
        }
        return suitsWinograd(
                        kernel.stencil(),
                        kernel.source().channel().extent().constant(),
                        kernel.n().extent().constant(),
                        kernel.y().extent(),
                        kernel.x().extent())
                ? SizedConvolution.Method.WINOGRAD
                : SizedConvolution.Method.PATCHES;
    }

    /** A contraction reads the patches of an unpadded image where they lie. */
    private static boolean isPadded(Node convolution) {
        return convolution.op(Op.Convolve.class).axes().stream().anyMatch(ConvolutionAxis::isPadded);
    }

    private static boolean suitsWindowSums(ConvolutionKernel.Stencil stencil, Size width) {
        return Costs.guess(width) >= FEWEST_RESULTS
                && Stream.of(stencil.down(), stencil.across())
                        .allMatch(slide -> slide.taps() <= WIDEST_WINDOW
                                && slide.span() <= WIDEST_WINDOW
                                && slide.stride() <= LONGEST_STRIDE);
    }

    private static boolean isSmallFirstLayer(ConvolutionKernel.Stencil stencil, long channels, long filters) {
        return stencil.groups() == 1
                && stencil.taps() * channels <= MOST_TERMS_OF_PLANES
                && filters >= FEWEST_CHANNELS
                && filters <= WindowSums.MOST_CHANNELS;
    }

    private static boolean hasSmallGroups(ConvolutionKernel.Stencil stencil, Node weights) {
        long channels = weights.dim(1).constant();
        long filters = weights.dim(0).constant() / stencil.groups();
        return stencil.taps() * channels <= MOST_TERMS
                && WindowSums.groupStep(filters) * Math.max(channels, filters) <= WindowSums.MOST_CHANNELS;
    }

    private static boolean suitsWinograd(
            ConvolutionKernel.Stencil stencil, long channels, long filters, Size rows, Size columns) {
        // Tiles take two channels in each step.
        if (channels % 2 != 0
                || stencil.termByTerm()
                || !Stream.of(stencil.down(), stencil.across())
                        .allMatch(slide -> slide.taps() == TAPS && slide.stride() == 1 && slide.dilation() == 1)) {
            return false;
        }
        // One image decides, so that its results do not depend on the size of its batch.
        long height = Costs.guess(rows);
        long width = Costs.guess(columns);
        double patches = (double) Multiples.ceilDiv(height, RESULTS) * (double) Multiples.ceilDiv(width, RESULTS);
        double pairs = (double) channels * (double) Multiples.roundUp(filters, FEWEST_CHANNELS);
        double direct = TAPS * TAPS * pairs * (double) height * (double) width;
        double winograd = POINTS * POINTS * pairs * Math.max(patches, FEWEST_TILE_ROWS)
                + PATCH_COST * patches * (double) (channels + filters)
                + FILTER_COST * pairs * Math.ceil(patches / PATCHES_SHARING_FILTERS);
        return winograd < direct;
    }
}
