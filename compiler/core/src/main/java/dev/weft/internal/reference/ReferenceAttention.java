package dev.weft.internal.reference;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.AttentionOperands;
import dev.weft.internal.graph.Op;
import java.util.Arrays;
import java.util.List;

/** Attention, one query at a time, in f64. */
final class ReferenceAttention {
    private ReferenceAttention() {}

    static NdArray attend(List<NdArray> operands, Op.Attention op, long[] shape) {
        double[] queries = operands.get(0).toDoubleArray();
        double[] keys = operands.get(1).toDoubleArray();
        double[] values = operands.get(2).toDoubleArray();
        AttentionOperands<NdArray> named = AttentionOperands.of(operands);
        AttentionOperands.KeyRange<NdArray> range = named.range();
        boolean masked = named.mask() != null;
        double[] mask = masked ? operands.get(3).toDoubleArray() : new double[0];
        int queryCount = (int) operands.get(0).dim(-2);
        int keyCount = (int) operands.get(1).dim(-2);
        int depth = (int) operands.get(1).dim(-1);
        int width = (int) operands.get(2).dim(-1);
        int rows = Layout.count(Arrays.copyOf(shape, shape.length - 1));

        double[] result = new double[Layout.count(shape)];
        double[] scores = new double[keyCount];
        for (int row = 0; row < rows; row++) {
            int firstKey = row / queryCount * keyCount;
            long from = range == null ? 0 : range.first().getLong(row);
            long end = range == null ? keyCount : range.end().getLong(row);
            for (int key = 0; key < keyCount; key++) {
                double product = 0;
                for (int i = 0; i < depth; i++) {
                    product += queries[row * depth + i] * keys[(firstKey + key) * depth + i];
                }
                boolean hidden = key < from || key >= end || (op.causal() && key > row % queryCount);
                scores[key] = hidden
                        ? Double.NEGATIVE_INFINITY
                        : op.scale() * product + (masked ? mask[row * keyCount + key] : 0);
            }
            double largest = Arrays.stream(scores).max().orElse(Double.NEGATIVE_INFINITY);
            if (largest == Double.NEGATIVE_INFINITY && op.zeroMaskedRows()) {
                continue;
            }
            Arrays.setAll(scores, key -> Math.exp(scores[key] - largest));
            double total = Arrays.stream(scores).sum();
            for (int key = (int) Math.max(0, from); key < Math.min(end, keyCount); key++) {
                Products.addScaled(scores[key] / total, values, (firstKey + key) * width, result, row * width, width);
            }
        }
        return Storage.ofComputed(operands.get(0).dtype(), result, shape);
    }
}
