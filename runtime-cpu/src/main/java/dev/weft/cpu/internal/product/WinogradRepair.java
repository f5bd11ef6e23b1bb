package dev.weft.cpu.internal.product;

import static dev.weft.cpu.internal.loops.WinogradLoops.TAPS;

import dev.weft.cpu.internal.loops.WinogradLoops;
import java.util.Arrays;

/**
 * Replaces results that are not finite by their direct sums. Winograd's transforms carry a NaN or an infinity to all results of a
 * patch, turn infinities into NaN, and may overflow where no sum does. They never make such a sum finite, so the other results stand.
 *
 * @param depth how many channels the scratch memory has room for
 */
record WinogradRepair(SizedConvolution convolution, PixelReader pixels, FilterReader filters, int depth) {
    /** Repairs so many results of a row in the scratch memory, whose filters it overwrites. */
    void run(
            ContractionWorker worker,
            ProductScratch scratch,
            ConvolutionScratch own,
            long image,
            long y,
            long x,
            int count,
            int n,
            int columns) {
        float[] results = (float[]) own.results.array();
        int step = convolution.filters().blocking().columnStep();
        for (int pixel = 0; pixel < count; pixel++) {
            for (int column = 0; column < columns; column += step) {
                int at = own.results.start() + pixel * Blocking.SUMS_PITCH + column;
                int width = Math.min(step, columns - column);
                float[] direct = null;
                for (int i = 0; i < width; i++) {
                    if (!Float.isFinite(results[at + i])) {
                        direct = direct != null
                                ? direct
                                : directSums(worker, scratch, own, image, y, x + pixel, n + column, width);
                        results[at + i] = direct[i];
                    }
                }
            }
        }
    }

    private float[] directSums(
            ContractionWorker worker,
            ProductScratch scratch,
            ConvolutionScratch own,
            long image,
            long y,
            long x,
            int n,
            int columns) {
        Blocking blocking = convolution.filters().blocking();
        float[] weights = own.filters.tap(0, 0);
        float[] pixel = own.filters.tap(0, 1);
        float[] sums = own.filters.tap(0, 2);
        long top = y - convolution.stencil().down().before();
        long left = x - convolution.stencil().across().before();
        Arrays.fill(sums, 0, columns, 0);
        // Once all sums are NaN no term can change them, which keeps an image full of NaN from taking long.
        for (int tap = 0; tap < TAPS * TAPS && !allNaN(sums, columns); tap++) {
            for (int channel = 0; channel < convolution.channels(); channel += depth) {
                int count = Math.min(depth, convolution.channels() - channel);
                pixels.read(worker, image, top + tap / TAPS, left + tap % TAPS, 1, channel, count, pixel, 0, count);
                filters.read(
                        worker,
                        scratch,
                        tap * convolution.channels() + channel,
                        count,
                        n,
                        columns,
                        weights,
                        0,
                        blocking.columnStep(),
                        blocking.panelWidth());
                for (int i = 0; i < columns; i++) {
                    sums[i] += WinogradLoops.dot(pixel, weights, i, blocking.columnStep(), count);
                }
            }
        }
        return sums;
    }

    private static boolean allNaN(float[] sums, int count) {
        for (int i = 0; i < count; i++) {
            if (!Float.isNaN(sums[i])) {
                return false;
            }
        }
        return true;
    }
}
