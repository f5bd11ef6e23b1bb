package dev.weft;

import dev.weft.internal.state.CacheStore;

/**
 * The keys and values of one conversation, which runs of {@link Program#with} write in place. It has no length: the positions of
 * each run say where its tokens go, so a conversation is rewound by running again at earlier ones.
 *
 * <p>Runs on one cache take turns, and runs on different caches do not wait for each other. A run that fails or is interrupted has
 * written at most at its own positions.
 */
public final class KeyValueCache implements AutoCloseable {
    /** A cache grows by at least one part in so many, which bounds the copying for each token. */
    private static final int GROWTH = 4;

    /** Up to this size it doubles. Outgrown arrays stay resident until a collection, and doubling leaves the least of them. */
    private static final long DOUBLING_BYTES = 256 << 20;

    /** It also grows by at least so many blocks, since a program is bound anew for each capacity. */
    private static final int LEAST_GROWTH = 4;

    private final CacheLayout layout;
    private final CacheStore store;

    KeyValueCache(CacheLayout layout, CacheStore store) {
        this.layout = layout;
        this.store = store;
    }

    /** Returns how many tokens the cache has room for. */
    public long capacity() {
        return CacheLayout.capacity(store.blocks());
    }

    /** Returns the memory that the cache takes. */
    public long bytes() {
        return store.blocks() * CacheLayout.BLOCK * layout.bytesPerToken();
    }

    /**
     * Makes room for the positions below {@code tokens}, and keeps the contents. It does nothing where there is room, and otherwise
     * adds a quarter at least, so it may be called before every run.
     *
     * @throws dev.weft.error.InsufficientMemoryException if the heap has no room, which leaves the cache as it was
     */
    public void reserve(long tokens) {
        long blocks = store.blocks();
        if (tokens > CacheLayout.capacity(blocks)) {
            long needed = Math.min(tokens, Integer.MAX_VALUE) / CacheLayout.BLOCK + 1;
            long growth = 2 * bytes() <= DOUBLING_BYTES ? blocks : blocks / GROWTH;
            store.grow(Math.max(needed, blocks + Math.max(LEAST_GROWTH, growth)));
        }
    }

    /** Returns a cache with the same contents, on which a conversation can take another course. */
    public KeyValueCache copy() {
        return new KeyValueCache(layout, store.copy());
    }

    /** Gives back what {@link #reserve} took, and the device's memory. This is optional: the garbage collector does the same. */
    @Override
    public void close() {
        store.release();
    }

    CacheStore store() {
        return store;
    }
}
