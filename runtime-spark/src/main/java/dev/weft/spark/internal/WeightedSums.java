package dev.weft.spark.internal;

import dev.weft.array.NdArray;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Objects;

/**
 * Weighted sums of a program's outputs over runs. They are f64, so that the order in which Spark's tasks happen to
 * finish all but never shows in an f32 mean.
 */
public final class WeightedSums implements Serializable {
    private static final long serialVersionUID = 1L;

    private final HashMap<String, Sum> sums = new HashMap<>();

    /** Creates the sums of no runs. They hold no arrays, as Spark sends a copy with every task. */
    public WeightedSums() {}

    public boolean isEmpty() {
        return sums.isEmpty();
    }

    /** Adds other sums to these, and returns these. The other's arrays may be taken over. */
    public WeightedSums add(WeightedSums other) {
        other.sums.forEach((output, sum) -> sums.merge(output, sum, Sum::plus));
        return this;
    }

    void addRun(String output, NdArray values, long weight) {
        sums.computeIfAbsent(output, unused -> new Sum((int) values.size())).addRun(values, weight);
    }

    double[] mean(String output) {
        return Objects.requireNonNull(sums.get(output)).mean();
    }

    double[] total(String output) {
        return Objects.requireNonNull(sums.get(output)).elements.clone();
    }

    /**
     * Runs of weight 0 must leave no trace, though their loss is NaN. But if a step has no others, their gradient is its
     * gradient, such as that of a penalty on the weights. So they count evenly until a run with a weight replaces them.
     */
    private static final class Sum implements Serializable {
        private static final long serialVersionUID = 1L;

        private final double[] elements;
        private long divisor;
        private boolean weightless = true;

        Sum(int length) {
            this.elements = new double[length];
        }

        void addRun(NdArray values, long weight) {
            if (weight > 0 && weightless) {
                Arrays.fill(elements, 0);
                divisor = 0;
                weightless = false;
            }
            if (weight > 0 || weightless) {
                accumulate(values, Math.max(weight, 1));
            }
        }

        Sum plus(Sum other) {
            if (weightless != other.weightless) {
                return weightless ? other : this;
            }
            Arrays.setAll(elements, i -> elements[i] + other.elements[i]);
            divisor += other.divisor;
            return this;
        }

        double[] mean() {
            return Arrays.stream(elements).map(sum -> sum / (double) divisor).toArray();
        }

        private void accumulate(NdArray values, long factor) {
            if (values.data() instanceof float[] floats) {
                for (int i = 0; i < elements.length; i++) {
                    elements[i] += (double) floats[i] * (double) factor;
                }
            } else {
                Arrays.setAll(elements, i -> elements[i] + values.getDouble(i) * (double) factor);
            }
            divisor += factor;
        }
    }
}
