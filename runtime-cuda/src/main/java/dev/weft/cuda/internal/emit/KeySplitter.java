package dev.weft.cuda.internal.emit;

import dev.weft.internal.kernel.AttentionChunks;
import dev.weft.internal.kernel.AttentionKernel;
import dev.weft.internal.kernel.RowSplitter;
import java.util.List;

/** Cuts attention over ranges of keys where it has few queries, as in decoding, so that many blocks share each head's keys. */
record KeySplitter(AttentionKernel kernel) implements Splitter {
    private static final int CHUNKS = 32;
    private static final int SHORTEST_CHUNK = 64;
    private static final int FEWEST_KEYS = 4 * SHORTEST_CHUNK;

    /** Each query has a partial result for each chunk, which for more queries costs as much as the keys do. */
    private static final int MOST_QUERIES = 32;

    @Override
    public boolean isLong(LaunchSizes sizes) {
        return sizes.value(kernel.n().extent()) >= FEWEST_KEYS
                && sizes.value(kernel.m().extent()) <= MOST_QUERIES;
    }

    @Override
    public Stages.Split split(int slotCount, int sizeCount) {
        AttentionChunks chunks = AttentionChunks.of(kernel, slotCount, CHUNKS, SHORTEST_CHUNK);
        return new Stages.Split(
                kernel.n().extent(),
                SHORTEST_CHUNK,
                List.of(new RowSplitter.Stage(chunks.parts(), false), new RowSplitter.Stage(chunks.join(), false)),
                List.of(chunks.temporary()));
    }
}
