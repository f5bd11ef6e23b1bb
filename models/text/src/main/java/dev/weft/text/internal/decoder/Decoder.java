package dev.weft.text.internal.decoder;

import dev.weft.CacheLayout;
import dev.weft.KeyValueCache;
import dev.weft.Program;
import dev.weft.array.NdArray;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A compiled decoder. It holds the weights and no tokens, so any number of threads may use it, each with its own cache. */
public final class Decoder implements AutoCloseable {
    /** The most tokens in one run. More would gain little speed, and a run's buffers grow with them. */
    public static final int TOKENS_AT_ONCE = 128;

    private final DecoderSizes sizes;
    private final List<Rotary> rotaries;
    private final CacheLayout layout;
    private final Program program;

    Decoder(DecoderConfig config, CacheLayout layout, Program program) {
        this.sizes = config.sizes();
        this.rotaries = config.rotaries();
        this.layout = layout;
        this.program = program;
    }

    public DecoderSizes sizes() {
        return sizes;
    }

    public CacheLayout cacheLayout() {
        return layout;
    }

    /**
     * Puts tokens in a cache from a position on, and gives the logits that follow the last few of them.
     *
     * @param logits a row for each of those tokens
     */
    public void run(KeyValueCache cache, int position, int[] ids, float[] logits) {
        int wanted = logits.length / sizes.vocabulary();
        cache.reserve(position + ids.length);
        program.with(cache)
                .runInto(
                        inputs(position, ids, wanted),
                        Map.of(CachedPass.LOGITS, NdArray.of(logits, wanted, sizes.vocabulary())));
    }

    /** Runs on so many tokens at once until that stops getting faster, and tells whether it did within the budget. */
    public boolean warmUp(int tokens, Duration budget) {
        try (KeyValueCache cache = layout.newCache()) {
            cache.reserve(tokens);
            return program.with(cache).warmUp(inputs(0, new int[tokens], 1), budget);
        }
    }

    @Override
    public void close() {
        program.close();
    }

    private Map<String, NdArray> inputs(int position, int[] ids, int wanted) {
        long[] positions = new long[ids.length];
        Arrays.setAll(positions, i -> (long) position + i);
        int[] rows = new int[wanted];
        Arrays.setAll(rows, i -> ids.length - wanted + i);
        Map<String, NdArray> inputs = new HashMap<>();
        inputs.put(CachedPass.IDS, NdArray.of(ids, ids.length));
        inputs.put(CachedPass.POSITIONS, NdArray.of(positions, ids.length));
        inputs.put(CachedPass.WANTED, NdArray.of(rows, wanted));
        for (int i = 0; i < rotaries.size(); i++) {
            inputs.put(CachedPass.ROTATION + i, rotaries.get(i).factors(position, ids.length));
        }
        return inputs;
    }
}
