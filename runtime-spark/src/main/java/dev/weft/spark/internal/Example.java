package dev.weft.spark.internal;

import dev.weft.array.NdArray;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** One row's value for each input, as plain arrays. Spark caches these, and its Kryo cannot write records. */
public final class Example implements Serializable {
    private static final long serialVersionUID = 1L;

    private final long[][] shapes;
    private final Object[] values;

    Example(List<NdArray> inputs) {
        this.shapes = inputs.stream().map(NdArray::shape).toArray(long[][]::new);
        this.values = inputs.stream().map(NdArray::data).toArray();
    }

    /** Returns a key that is equal for examples that can share a run. */
    List<Long> sizes() {
        return Arrays.stream(shapes).flatMapToLong(Arrays::stream).boxed().toList();
    }

    /** Returns the inputs of a run over examples of equal sizes. */
    static Map<String, NdArray> stack(List<RowType> inputs, List<Example> examples) {
        Map<String, NdArray> stacked = new HashMap<>();
        for (int input = 0; input < inputs.size(); input++) {
            long[] shape = LongStream.concat(
                            LongStream.of(examples.size()), LongStream.of(examples.get(0).shapes[input]))
                    .toArray();
            NdArray batch = inputs.get(input).allocate(shape);
            for (int row = 0; row < examples.size(); row++) {
                Object value = examples.get(row).values[input];
                int length = Array.getLength(value);
                System.arraycopy(value, 0, batch.data(), row * length, length);
            }
            stacked.put(inputs.get(input).name(), batch);
        }
        return stacked;
    }
}
