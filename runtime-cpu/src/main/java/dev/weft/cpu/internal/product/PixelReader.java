package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.math.Multiples;
import dev.weft.internal.kernel.ConvolutionKernel;
import java.util.Arrays;

/** Brings parts of an image's rows to scratch memory, with zeros beyond its edges. No padded image is ever stored. */
final class PixelReader {
    private static final float[] ZEROS = new float[Blocking.MAX_COLUMNS];

    private final SizedConvolution convolution;
    private final Packer packer;

    /** How far apart the pixels of a row are, or 0 if they must be computed or do not lie in one piece. */
    private final int sourcePitch;

    PixelReader(SizedConvolution convolution, SharedRoutines routines) {
        Runs runs = convolution.pixels();
        this.convolution = convolution;
        this.packer = routines.packer(convolution.filters().blocking());
        this.sourcePitch =
                runs != null && runs.lines() >= convolution.source().width() && runs.length() >= convolution.channels()
                        ? runs.pitch()
                        : 0;
    }

    /** Reads so many channels, from {@code channel} on, of {@code count} pixels from {@code x} on. */
    void read(
            ContractionWorker worker,
            long image,
            long y,
            long x,
            int count,
            int channel,
            int channels,
            float[] target,
            int at,
            int pitch) {
        readEvery(1, worker, image, y, x, count, channel, channels, target, at, pitch);
    }

    /** Reads {@code count} pixels from {@code x} on, from a worker that fetches planes. Their lines are to lie {@code pitch} apart. */
    void readPlanes(
            ContractionWorker worker, long image, long y, long x, int count, float[] target, int at, int pitch) {
        int first = holdsRow(y) ? before(0, x, 1, count) : count;
        int end = Math.max(first, before(convolution.source().width(), x, 1, count));
        if (first < end) {
            convolution.selectSourceRow(worker, image, y);
        }
        worker.line = target;
        for (int channel = 0, line = at; channel < convolution.channels(); channel++, line += pitch) {
            Arrays.fill(target, line, line + first, 0);
            Arrays.fill(target, line + end, line + count, 0);
            if (first < end) {
                worker.fetchLeft(channel, x + first, end - first, line + first);
            }
        }
    }

    /**
     * Reads one row of the windows of so many results from {@code x} on, to lines that lie {@link Blocking#LEFT_PITCH} apart.
     *
     * @param first where to begin among that row's elements, which are numbered by tap and then by channel
     */
    void readWindows(
            ContractionWorker worker,
            long image,
            long y,
            long x,
            int count,
            int first,
            int length,
            float[] target,
            int at) {
        ConvolutionKernel.Slide across = convolution.stencil().across();
        int channels = convolution.channels();
        long left = x * across.stride() - across.before();
        if (sourcePitch == channels
                && across.dilation() == 1
                && holdsRow(y)
                && left >= 0
                && left + (count - 1L) * across.stride() + across.taps()
                        <= convolution.source().width()) {
            convolution.selectSourceRow(worker, image, y);
            int source = worker.locateLeft(left, 0) + first;
            packer.copyLines(
                    worker.line, length, target, at, Blocking.LEFT_PITCH, source, across.stride() * channels, count);
            return;
        }
        int tap = first / channels;
        for (int done = 0, channel = first - tap * channels; done < length; tap++, channel = 0) {
            int part = Math.min(length - done, channels - channel);
            readEvery(
                    across.stride(),
                    worker,
                    image,
                    y,
                    left + (long) tap * across.dilation(),
                    count,
                    channel,
                    part,
                    target,
                    at + done,
                    Blocking.LEFT_PITCH);
            done += part;
        }
    }

    private void readEvery(
            int step,
            ContractionWorker worker,
            long image,
            long y,
            long x,
            int count,
            int channel,
            int channels,
            float[] target,
            int at,
            int pitch) {
        int first = holdsRow(y) ? before(0, x, step, count) : count;
        int end = Math.max(first, before(convolution.source().width(), x, step, count));
        clear(target, at, pitch, first, channels);
        clear(target, at + end * pitch, pitch, count - end, channels);
        if (first == end) {
            return;
        }
        convolution.selectSourceRow(worker, image, y);
        if (sourcePitch == 0) {
            worker.line = target;
            for (int pixel = first; pixel < end; pixel++) {
                worker.fetchLeft(x + (long) pixel * step, channel, channels, at + pixel * pitch);
            }
            return;
        }
        int source = worker.locateLeft(x + (long) first * step, channel);
        if (step * sourcePitch == channels && pitch == channels) {
            System.arraycopy(worker.line, source, target, at + first * pitch, (end - first) * pitch);
        } else {
            packer.copyLines(
                    worker.line, channels, target, at + first * pitch, pitch, source, step * sourcePitch, end - first);
        }
    }

    private boolean holdsRow(long y) {
        return y >= 0 && y < convolution.source().height();
    }

    /** Returns how many of the pixels, which lie a step apart from {@code x} on, come before a column. */
    private static int before(long column, long x, int step, int count) {
        return x >= column ? 0 : x + (count - 1L) * step < column ? count : (int) Multiples.ceilDiv(column - x, step);
    }

    private void clear(float[] target, int at, int pitch, int pixels, int channels) {
        if (pixels > 0) {
            packer.copyLines(ZEROS, channels, target, at, pitch, 0, 0, pixels);
        }
    }
}
