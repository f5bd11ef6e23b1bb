package dev.weft.internal.reference;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.NdArrays;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Op;
import dev.weft.internal.reference.Layout.Around;
import java.util.Arrays;

/** Reductions and scans. Floats accumulate in f64, and their sums are compensated. */
final class Folds {
    private Folds() {}

    /** Running values of floats, each with the rounding error that its sum has shed. */
    private static final class Accumulators {
        private final Combiner combiner;
        private final double[] values;
        private final double[] shed;

        Accumulators(Combiner combiner, int count, double start) {
            this.combiner = combiner;
            values = new double[count];
            shed = new double[count];
            Arrays.fill(values, start);
        }

        void add(int slot, double value) {
            double old = values[slot];
            double next = FloatFunctions.apply(combiner.fn(), DType.F64, old, value);
            if (combiner == Combiner.SUM && Double.isFinite(next)) {
                shed[slot] += Math.abs(old) >= Math.abs(value) ? (old - next) + value : (value - next) + old;
            }
            values[slot] = next;
        }

        double get(int slot) {
            return shed[slot] == 0 ? values[slot] : values[slot] + shed[slot];
        }
    }

    static NdArray reduce(NdArray x, Op.Reduce reduce, long[] shape) {
        DType type = x.dtype();
        Combiner combiner = reduce.combiner();
        long[] kept = x.shape();
        reduce.axes().forEach(axis -> kept[axis] = 1);
        long[] strides = Layout.strides(kept);
        reduce.axes().forEach(axis -> strides[axis] = 0);
        int[] slots = Layout.positions(x.shape(), strides, 0);
        if (Storage.isWhole(type)) {
            long[] totals = new long[Layout.count(shape)];
            Arrays.fill(totals, combiner.identity(type).getLong(0));
            for (int i = 0; i < slots.length; i++) {
                totals[slots[i]] = IntegerFunctions.apply(combiner.fn(), type, totals[slots[i]], x.getLong(i));
            }
            return NdArrays.ofLongs(type, totals, shape);
        }
        int parts = type.isComplex() ? 2 : 1;
        double[] values = x.toDoubleArray();
        double[] totals = new double[parts * Layout.count(shape)];
        Accumulators running = new Accumulators(
                combiner, totals.length, combiner.identity(type).getDouble(0));
        for (int i = 0; i < values.length; i++) {
            running.add(slots[i / parts] * parts + i % parts, values[i]);
        }
        Arrays.setAll(totals, running::get);
        return Storage.ofComputed(type, totals, shape);
    }

    static NdArray scan(NdArray x, Op.Scan scan) {
        DType type = x.dtype();
        Combiner combiner = scan.combiner();
        Around around = Around.axis(x.shape(), scan.axis());
        int inner = around.inner() * (type.isComplex() ? 2 : 1);
        if (Storage.isWhole(type)) {
            long[] values = x.toLongArray();
            for (int i = 0; i < values.length; i++) {
                if (i / inner % around.length() > 0) {
                    values[i] = IntegerFunctions.apply(combiner.fn(), type, values[i - inner], values[i]);
                }
            }
            return NdArrays.ofLongs(type, values, x.shape());
        }
        double[] values = x.toDoubleArray();
        // Negative zero is the one start that leaves every first element, itself included, as it is.
        double start = combiner == Combiner.SUM ? -0.0 : combiner.identity(type).getDouble(0);
        Accumulators running = new Accumulators(combiner, around.outer() * inner, start);
        for (int i = 0; i < values.length; i++) {
            int slot = i / inner / around.length() * inner + i % inner;
            running.add(slot, values[i]);
            values[i] = running.get(slot);
        }
        return Storage.ofComputed(type, values, x.shape());
    }
}
