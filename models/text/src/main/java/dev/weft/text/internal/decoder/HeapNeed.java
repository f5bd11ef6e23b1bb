package dev.weft.text.internal.decoder;

import dev.weft.CacheLayout;
import dev.weft.error.InsufficientMemoryException;
import java.util.Collection;

/** The heap that a model takes to load and to hold a short conversation. */
record HeapNeed(String model, long bytes) {
    private static final long MB = 1 << 20;
    private static final int SHORT_CONVERSATION = 512;
    private static final long BYTES_FOR_A_WORD = 256;
    private static final long COMPILER_BYTES = 24 * MB;

    /** The blocks of a GGUF file share arrays of about this size. */
    private static final long SHARED_ARRAY_BYTES = 100 * MB;

    /** A size for {@code -Xmx} also has to leave the collector its young generation. */
    private static final long COLLECTOR_BYTES = 96 * MB;

    static HeapNeed of(String model, DecoderSizes sizes, Collection<StoredWeight> weights, CacheLayout cache) {
        long total = weights.stream().mapToLong(StoredWeight::bytes).sum();
        // G1 gives a large array whole regions, of which it has about 2,048.
        long region = Math.max(MB, Long.highestOneBit(total / 800));
        long held = 0;
        long largestCopy = 0;
        for (StoredWeight weight : weights) {
            held += onHeap(weight, region);
            if (weight instanceof StoredWeight.Floats) {
                largestCopy = Math.max(largestCopy, weight.bytes());
            }
        }
        long buffers = (3L * sizes.hidden() + 6L * sizes.width()) * Decoder.TOKENS_AT_ONCE * Float.BYTES;
        long running = buffers + cache.bytesPerToken() * Math.min(SHORT_CONVERSATION, sizes.context());
        return new HeapNeed(
                model, held + Math.max(largestCopy, running) + sizes.vocabulary() * BYTES_FOR_A_WORD + COMPILER_BYTES);
    }

    private static long onHeap(StoredWeight weight, long region) {
        long bytes = weight.bytes();
        if (weight instanceof StoredWeight.Blocks && weight instanceof GgufWeight) {
            return bytes + bytes * region / SHARED_ARRAY_BYTES;
        }
        return bytes < region / 2 ? bytes : (bytes / region + 1) * region;
    }

    void require() {
        if (bytes + inUse() > Runtime.getRuntime().maxMemory()) {
            // What is in use may be garbage, such as a model that was loaded before.
            System.gc();
            if (bytes + inUse() > Runtime.getRuntime().maxMemory()) {
                throw new InsufficientMemoryException(refusal(bytes + inUse()));
            }
        }
    }

    /** Returns the refusal for a heap that passed {@link #require} and then ran out all the same. */
    InsufficientMemoryException exhausted(Throwable cause) {
        long limit = Runtime.getRuntime().maxMemory();
        return new InsufficientMemoryException(refusal(Math.max(bytes, limit + bytes / 4)), cause);
    }

    private String refusal(long heap) {
        long advised = ((heap + heap / 16 + COLLECTOR_BYTES) / (100 * MB) + 1) * 100;
        return model + " needs about " + bytes / MB + " MB of heap, and this JVM has "
                + Runtime.getRuntime().maxMemory() / MB + " MB in all. Start it with -Xmx" + advised
                + "m or more (for the weft command, in JAVA_OPTS), or take the model with fewer bits to a weight.";
    }

    private static long inUse() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
