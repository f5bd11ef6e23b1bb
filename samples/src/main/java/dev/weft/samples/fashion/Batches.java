package dev.weft.samples.fashion;

import dev.weft.array.NdArray;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/** Gives each step its batch, in arrays that it reuses. Each epoch has its own order, and drops a last, short batch. */
final class Batches implements LongFunction<Map<String, NdArray>> {
    private final LabelledImages data;
    private final LabelledImages batch;
    private final long seed;
    private final List<Integer> order = new ArrayList<>();
    private long orderedEpoch = -1;

    Batches(LabelledImages data, int size, long seed) {
        this.data = data;
        this.batch = LabelledImages.blank(size);
        this.seed = seed;
    }

    int perEpoch() {
        return data.count() / batch.count();
    }

    @Override
    public Map<String, NdArray> apply(long step) {
        long epoch = step / perEpoch();
        if (epoch != orderedEpoch) {
            order.clear();
            IntStream.range(0, data.count()).forEach(order::add);
            Collections.shuffle(order, new Random(seed + (epoch << 24)));
            orderedEpoch = epoch;
        }
        int first = (int) (step % perEpoch()) * batch.count();
        for (int i = 0; i < batch.count(); i++) {
            batch.set(i, data, order.get(first + i));
        }
        return Map.of("images", batch.images(), "labels", batch.labels());
    }
}
