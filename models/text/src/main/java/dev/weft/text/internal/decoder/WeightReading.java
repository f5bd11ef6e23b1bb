package dev.weft.text.internal.decoder;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.QuantisedArray;
import dev.weft.text.internal.folder.Background;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.DoubleConsumer;

/**
 * Reads a decoder's weights, the quantised ones on two threads. Each of those is unpacked on all processors, but one thread clears its array
 * first, and on fresh memory that takes as long again.
 */
final class WeightReading {
    private final Queue<StoredWeight.Blocks> unread = new ConcurrentLinkedQueue<>();
    private final Map<String, QuantisedArray> blocks = new ConcurrentHashMap<>();
    private final AtomicLong bytesDone = new AtomicLong();
    private final long bytes;

    private WeightReading(Map<String, StoredWeight> weights) {
        for (StoredWeight weight : weights.values()) {
            if (weight instanceof StoredWeight.Blocks quantised) {
                unread.add(quantised);
            }
        }
        this.bytes = weights.values().stream().mapToLong(StoredWeight::bytes).sum();
    }

    /** Records the weights in a graph, and tells on this thread what share of their bytes has come. */
    static Map<String, Tensor> record(Map<String, StoredWeight> weights, Graph graph, DoubleConsumer progress)
            throws IOException {
        WeightReading reading = new WeightReading(weights);
        Background<Boolean> helper = Background.start("weft-weights", () -> reading.readTheRest(share -> {}));
        reading.readTheRest(progress);
        helper.get();
        Map<String, Tensor> tensors = new HashMap<>();
        for (Map.Entry<String, StoredWeight> entry : weights.entrySet()) {
            if (entry.getValue() instanceof StoredWeight.Floats floats) {
                tensors.put(entry.getKey(), floats.record(graph));
                progress.accept(reading.count(floats.bytes()));
            } else {
                tensors.put(
                        entry.getKey(),
                        graph.constant(Objects.requireNonNull(
                                reading.blocks.get(entry.getValue().name()))));
            }
        }
        return tensors;
    }

    private double count(long more) {
        return (double) bytesDone.addAndGet(more) / (double) bytes;
    }

    /** Returns true. After a failure the other thread finds nothing more to read. */
    private boolean readTheRest(DoubleConsumer progress) throws IOException {
        try {
            for (StoredWeight.Blocks next = unread.poll(); next != null; next = unread.poll()) {
                blocks.put(next.name(), next.read());
                progress.accept(count(next.bytes()));
            }
            return true;
        } finally {
            unread.clear();
        }
    }
}
