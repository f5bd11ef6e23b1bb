package dev.weft.internal.reference;

import dev.weft.array.NdArray;
import dev.weft.internal.array.NdArrays;
import dev.weft.internal.graph.ConvolutionAxis;
import dev.weft.internal.graph.Op;
import java.util.Arrays;

/** Convolution, one tap of one filter at a time. Padding takes part as zeros, and floats accumulate in f64. */
final class Convolution {
    private static final int PADDING = -1;

    private Convolution() {}

    /** Adds one weight times the input plane that starts at {@code from} to the output plane at {@code to}. */
    private interface TapAction {
        void add(int weight, int from, int[] reads, int to);
    }

    static NdArray convolve(NdArray x, NdArray weights, Op.Convolve op, long[] shape, Environment environment) {
        int[][] reads = reads(op, spatial(x.shape()), spatial(weights.shape()), spatial(shape), environment);
        if (x.dtype().isInteger()) {
            long[] input = x.toLongArray();
            long[] filter = weights.toLongArray();
            long[] sums = new long[Layout.count(shape)];
            forEachTap(x, weights, op.groups(), reads, (weight, from, at, to) -> {
                for (int i = 0; i < at.length; i++) {
                    sums[to + i] += filter[weight] * (at[i] == PADDING ? 0 : input[from + at[i]]);
                }
            });
            return NdArrays.ofLongs(x.dtype(), sums, shape);
        }
        double[] input = x.toDoubleArray();
        double[] filter = weights.toDoubleArray();
        double[] sums = new double[Layout.count(shape)];
        forEachTap(x, weights, op.groups(), reads, (weight, from, at, to) -> {
            for (int i = 0; i < at.length; i++) {
                sums[to + i] += filter[weight] * (at[i] == PADDING ? 0 : input[from + at[i]]);
            }
        });
        return Storage.ofComputed(x.dtype(), sums, shape);
    }

    private static void forEachTap(NdArray x, NdArray weights, int groups, int[][] reads, TapAction action) {
        int channels = (int) x.dim(1);
        int filters = (int) weights.dim(0);
        int channelsPerGroup = (int) weights.dim(1);
        int plane = Layout.count(spatial(x.shape()));
        for (int image = 0; image < x.dim(0); image++) {
            for (int filter = 0; filter < filters; filter++) {
                int firstChannel = filter / (filters / groups) * channelsPerGroup;
                for (int channel = 0; channel < channelsPerGroup; channel++) {
                    for (int tap = 0; tap < reads.length; tap++) {
                        action.add(
                                (filter * channelsPerGroup + channel) * reads.length + tap,
                                (image * channels + firstChannel + channel) * plane,
                                reads[tap],
                                (image * filters + filter) * reads[tap].length);
                    }
                }
            }
        }
    }

    /** Returns, for each tap and each output position, the position in the input plane that it reads. */
    private static int[][] reads(Op.Convolve op, long[] input, long[] kernel, long[] output, Environment environment) {
        long[] inputStrides = Layout.strides(input);
        long[] kernelStrides = Layout.strides(kernel);
        long[] outputStrides = Layout.strides(output);
        int[][] reads = new int[Layout.count(kernel)][Layout.count(output)];
        for (int axis = 0; axis < input.length; axis++) {
            ConvolutionAxis walk = op.axes().get(axis);
            long before = environment.evaluate(walk.padBefore());
            for (int tap = 0; tap < reads.length; tap++) {
                long start = tap / kernelStrides[axis] % kernel[axis] * walk.dilation() - before;
                int[] at = reads[tap];
                for (int i = 0; i < at.length; i++) {
                    long spread = start + i / outputStrides[axis] % output[axis] * walk.stride();
                    long index = spread / walk.inputDilation();
                    boolean present = spread >= 0 && spread % walk.inputDilation() == 0 && index < input[axis];
                    at[i] = present && at[i] != PADDING ? at[i] + (int) (index * inputStrides[axis]) : PADDING;
                }
            }
        }
        return reads;
    }

    private static long[] spatial(long[] shape) {
        return Arrays.copyOfRange(shape, 2, shape.length);
    }
}
