package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.launch.Launch;
import dev.weft.cpu.internal.launch.Seat;
import dev.weft.cpu.internal.launch.Worker;
import dev.weft.internal.kernel.ConvolutionKernel;

/**
 * Launches a convolution as the product of its filters with a matrix that has a row for each window. That matrix exists only a few
 * rows at a time, which are copied from the image with zeros beyond its edges. So no padded image is stored.
 */
final class PatchLaunch extends Launch {
    private static final Seat.Equipment<PatchWorker> WORKER = seat -> new PatchWorker();

    private final SizedConvolution convolution;
    private final PixelReader pixels;
    private final Launch product;

    PatchLaunch(KernelForm form, long[] arguments, int threads, SizedConvolution convolution, SharedRoutines routines) {
        super(form, arguments, threads);
        Contraction filters = convolution.filters();
        long windows = convolution.images()
                * convolution.result().height()
                * convolution.result().width();
        ProductSize size = new ProductSize(
                1, windows, filters.size().columns(), filters.size().depth());
        this.convolution = convolution;
        this.pixels = new PixelReader(convolution, routines);
        this.product = new Contraction(
                        filters.blocking(), size, new OperandLayout(true, null), filters.right(), filters.held())
                .launch(form, arguments, threads, routines);
    }

    @Override
    public long tasks() {
        return product.tasks();
    }

    @Override
    protected void reserve(Seat seat) {
        seat.equipment(WORKER);
        reserve(seat, product);
    }

    @Override
    public void runTask(Worker worker, Seat seat, long task) {
        PatchWorker patches = seat.equipment(WORKER);
        patches.serve((ContractionWorker) worker, convolution, pixels);
        product.runTask(patches, seat, task);
    }

    /** Presents a convolution's worker as that of the product. */
    @SuppressWarnings("NullAway.Init") // Every task sets the fields first.
    private static final class PatchWorker extends ContractionWorker {
        private ContractionWorker inner;
        private SizedConvolution convolution;
        private PixelReader pixels;

        void serve(ContractionWorker worker, SizedConvolution sized, PixelReader reader) {
            inner = worker;
            convolution = sized;
            pixels = reader;
        }

        @Override
        public void selectBatch(long batch) {}

        @Override
        public void fetchLeft(long window, long from, int length, int at) {
            fetchLeftLines(window, from, length, at, 1);
        }

        @Override
        public void fetchLeftLines(long window, long from, int length, int at, int lines) {
            SizedConvolution.Plane result = convolution.result();
            for (int done = 0, count; done < lines; done += count) {
                long row = (window + done) / result.width();
                long x = window + done - row * result.width();
                long image = row / result.height();
                count = (int) Math.min(lines - done, result.width() - x);
                fetchWindows(
                        image,
                        row - image * result.height(),
                        x,
                        count,
                        (int) from,
                        length,
                        at + done * Blocking.LEFT_PITCH);
            }
        }

        /** Fetches a part of so many windows that lie side by side, a row of taps at a time. */
        private void fetchWindows(long image, long y, long x, int count, int from, int length, int at) {
            ConvolutionKernel.Slide down = convolution.stencil().down();
            int perRow = convolution.stencil().across().taps() * convolution.channels();
            int row = from / perRow;
            for (int done = 0, first = from - row * perRow; done < length; row++, first = 0) {
                int part = Math.min(length - done, perRow - first);
                long sourceY = y * down.stride() + (long) row * down.dilation() - down.before();
                pixels.readWindows(inner, image, sourceY, x, count, first, part, (float[]) line, at + done);
                done += part;
            }
        }

        @Override
        public void fetchRight(long fixed, long from, int length, int at) {
            inner.line = line;
            inner.fetchRight(fixed, from, length, at);
        }

        @Override
        public int locateRight(long fixed, long from) {
            int position = inner.locateRight(fixed, from);
            line = inner.line;
            return position;
        }

        @Override
        public void finish(long window, long from, int length, int at, int rows) {
            long width = convolution.result().width();
            inner.line = line;
            for (int done = 0, count; done < rows; done += count) {
                long row = (window + done) / width;
                long x = window + done - row * width;
                count = (int) Math.min(rows - done, width - x);
                inner.selectBatch(row);
                inner.finish(x, from, length, at + done * Blocking.SUMS_PITCH, count);
            }
        }
    }
}
