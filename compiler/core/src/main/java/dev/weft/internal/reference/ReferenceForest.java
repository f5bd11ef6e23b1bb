package dev.weft.internal.reference;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.Forest;
import java.util.Arrays;

/** Walks each row down each tree, comparing in f64. */
final class ReferenceForest {
    private ReferenceForest() {}

    static NdArray votes(NdArray rows, NdArray words, long[] shape) {
        int count = (int) shape[0];
        int columns = (int) shape[1];
        int features = (int) rows.dim(1);
        Forest forest = Forest.of((long[]) words.data(), features, columns);
        Forest.Vote vote = forest.vote();
        double[] values = rows.toDoubleArray();
        double[] result = new double[count * columns];
        Arrays.fill(result, vote.identity());
        for (int row = 0; row < count; row++) {
            for (int tree = 0; tree < forest.trees(); tree++) {
                int node = forest.root(tree);
                while (node >= 0) {
                    double value = values[row * features + forest.feature(node)];
                    boolean passes = Double.isNaN(value) ? forest.passesMissing(node) : value <= forest.threshold(node);
                    node = passes ? forest.whenTrue(node) : forest.whenFalse(node);
                }
                for (int i = 0; i < forest.width(); i++) {
                    int at = row * columns + forest.firstColumn(~node) + i;
                    result[at] = vote.combine(result[at], forest.value(~node, i));
                }
            }
        }
        return NdArray.of(result, shape);
    }
}
