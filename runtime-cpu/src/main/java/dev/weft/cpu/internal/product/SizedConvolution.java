package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.launch.Launch;
import dev.weft.internal.kernel.ConvolutionKernel;
import org.jspecify.annotations.Nullable;

/**
 * One convolution kernel at fixed sizes. Its worker numbers its batches by the row of the image, the image, and the row of the result.
 *
 * @param pixels how the channels of a row's pixels lie, or null if they must be computed
 * @param filters a product whose right operand they are, with the taps as its depth
 */
public record SizedConvolution(
        Method method,
        ConvolutionKernel.Stencil stencil,
        long images,
        Plane source,
        Plane result,
        int channels,
        @Nullable Runs pixels,
        Contraction filters) {
    /** How the sums are computed. */
    public enum Method {
        WINDOW_SUMS,
        /** Window sums over an image that is fetched a channel at a time. */
        PLANE_SUMS,
        WINOGRAD,
        PATCHES
    }

    /** The size of an image. */
    public record Plane(long height, long width) {}

    /** Returns how many results there are. */
    public double sums() {
        return (double) images * (double) result.height * (double) result.width * columns();
    }

    public Launch launch(KernelForm form, long[] arguments, int threads, SharedRoutines routines) {
        return switch (method) {
            case WINDOW_SUMS, PLANE_SUMS -> new WindowLaunch(form, arguments, threads, this, routines);
            case WINOGRAD -> new WinogradLaunch(form, arguments, threads, this, routines);
            case PATCHES -> new PatchLaunch(form, arguments, threads, this, routines);
        };
    }

    int columns() {
        return (int) filters.size().columns();
    }

    /** Has the worker fetch from one row of an image. */
    void selectSourceRow(ContractionWorker worker, long image, long y) {
        worker.selectBatch((y * images + image) * result.height);
    }

    /** Runs the epilogue on some results of one row, which lie {@link Blocking#SUMS_PITCH} apart. */
    void finish(ContractionWorker worker, long image, long y, long x, int count, int n, int columns, Span sums) {
        worker.selectBatch(image * result.height + y);
        worker.line = sums.array();
        worker.finish(x, n, columns, sums.start(), count);
    }
}
