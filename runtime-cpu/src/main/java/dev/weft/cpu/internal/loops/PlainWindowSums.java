package dev.weft.cpu.internal.loops;

import static dev.weft.cpu.internal.loops.FloatLoops.fma;

import java.util.Arrays;

/** {@link WindowSums} in plain loops, for one thread. */
public final class PlainWindowSums implements WindowSums {
    /** With fewer filters, copying a term's factors takes longer than multiplying them one by one. */
    private static final int FEWEST_STAGED = 32;

    // C2 vectorises a loop only if its arrays take the same index. Each of these has the filters of one pixel after
    // another.
    private final float[] stagedValues = new float[PIXELS * MOST_CHANNELS];
    private final float[] stagedWeights = new float[PIXELS * MOST_CHANNELS];
    private final float[] stagedSums = new float[PIXELS * MOST_CHANNELS];

    private final int sumsPitch;
    private int step;
    private boolean depthwise;

    public PlainWindowSums(int sumsPitch) {
        this.sumsPitch = sumsPitch;
    }

    /**
     * Readies the loops for windows that start so many elements apart.
     *
     * @param ownChannels whether each filter sees the channel after that of the one before, and not the same ones
     */
    public WindowSums forWindows(int distance, boolean ownChannels) {
        step = distance;
        depthwise = ownChannels;
        return this;
    }

    @Override
    public void sum(
            float[] pixels,
            int at,
            int[] offsets,
            int terms,
            float[] weights,
            int weightsAt,
            float[] sums,
            int sumsAt,
            int filters) {
        if (filters < FEWEST_STAGED) {
            for (int filter = 0; filter < filters; filter++) {
                for (int first = 0; first < PIXELS; first += 4) {
                    sumFour(
                            pixels,
                            at + first * step + (depthwise ? filter : 0),
                            offsets,
                            terms,
                            weights,
                            weightsAt + filter,
                            sums,
                            sumsAt + first * sumsPitch + filter);
                }
            }
            return;
        }
        Arrays.fill(stagedSums, 0, PIXELS * filters, 0);
        for (int term = 0; term < terms; term++) {
            stage(pixels, at + offsets[term], weights, weightsAt + term * WEIGHT_PITCH, filters);
            addProducts(stagedValues, stagedWeights, stagedSums, PIXELS * filters);
        }
        for (int pixel = 0; pixel < PIXELS; pixel++) {
            System.arraycopy(stagedSums, pixel * filters, sums, sumsAt + pixel * sumsPitch, filters);
        }
    }

    private void stage(float[] pixels, int at, float[] weights, int weightsAt, int filters) {
        for (int pixel = 0; pixel < PIXELS; pixel++) {
            if (depthwise) {
                System.arraycopy(pixels, at + pixel * step, stagedValues, pixel * filters, filters);
            } else {
                Arrays.fill(stagedValues, pixel * filters, (pixel + 1) * filters, pixels[at + pixel * step]);
            }
            System.arraycopy(weights, weightsAt, stagedWeights, pixel * filters, filters);
        }
    }

    private static void addProducts(float[] values, float[] weights, float[] sums, int length) {
        for (int i = 0; i < length; i++) {
            sums[i] = fma(values[i], weights[i], sums[i]);
        }
    }

    private void sumFour(
            float[] pixels, int at, int[] offsets, int terms, float[] weights, int weightsAt, float[] sums, int to) {
        float sum0 = 0;
        float sum1 = 0;
        float sum2 = 0;
        float sum3 = 0;
        for (int term = 0; term < terms; term++) {
            float weight = weights[weightsAt + term * WEIGHT_PITCH];
            int pixel = at + offsets[term];
            sum0 = fma(pixels[pixel], weight, sum0);
            sum1 = fma(pixels[pixel + step], weight, sum1);
            sum2 = fma(pixels[pixel + 2 * step], weight, sum2);
            sum3 = fma(pixels[pixel + 3 * step], weight, sum3);
        }
        sums[to] = sum0;
        sums[to + sumsPitch] = sum1;
        sums[to + 2 * sumsPitch] = sum2;
        sums[to + 3 * sumsPitch] = sum3;
    }
}
