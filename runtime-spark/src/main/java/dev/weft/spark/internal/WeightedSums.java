package dev.weft.spark.internal;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.NdArrays;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collection;

/**
 * Sums of a program's outputs over runs, each weighted by its rows. They are f64, so that the order in which Spark's
 * tasks happen to finish all but never shows in an f32 mean.
 */
public final class WeightedSums implements Serializable {
    private static final long serialVersionUID = 1L;

    private double[][] sums = {};
    private long rows;

    /** Creates the sums of no rows. They hold no arrays, as Spark sends a copy with every task. */
    public WeightedSums() {}

    public boolean isEmpty() {
        return rows == 0;
    }

    /** Adds other sums to these, and returns these. The other's arrays may be taken over. */
    public WeightedSums add(WeightedSums other) {
        if (isEmpty()) {
            sums = other.sums;
        } else {
            for (int output = 0; output < other.sums.length; output++) {
                double[] sum = sums[output];
                double[] addend = other.sums[output];
                for (int i = 0; i < sum.length; i++) {
                    sum[i] += addend[i];
                }
            }
        }
        rows += other.rows;
        return this;
    }

    void addRun(Collection<NdArray> outputs, int runRows) {
        if (isEmpty()) {
            sums = outputs.stream()
                    .map(output -> new double[(int) output.size()])
                    .toArray(double[][]::new);
        }
        int position = 0;
        for (NdArray output : outputs) {
            double[] sum = sums[position++];
            if (output.data() instanceof float[] values) {
                for (int i = 0; i < sum.length; i++) {
                    sum[i] += (double) values[i] * runRows;
                }
            } else {
                Arrays.setAll(sum, i -> sum[i] + output.getDouble(i) * runRows);
            }
        }
        rows += runRows;
    }

    /** Returns the mean of the output at this position. Whole numbers are rounded. */
    NdArray mean(int output, DType dtype, long... shape) {
        double[] means =
                Arrays.stream(sums[output]).map(sum -> sum / (double) rows).toArray();
        return dtype.isFloat()
                ? NdArrays.ofDoubles(dtype, means, shape)
                : NdArrays.ofLongs(
                        dtype, Arrays.stream(means).mapToLong(Math::round).toArray(), shape);
    }
}
