package dev.weft.internal.state;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.internal.backend.HostMemory;
import dev.weft.internal.backend.Memory;
import dev.weft.internal.backend.MemoryLimits;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** The arrays of one key-value cache. A run has them to itself, and they stay on the device that last used them. */
public final class CacheStore {
    private record Held(MirroredBuffer array, long blocks) {}

    private final Lock lock = new ReentrantLock();
    private final Map<CacheSlot, Held> arrays = new LinkedHashMap<>();
    private volatile long blocks;

    /** Creates a store of one block. */
    public CacheStore(List<CacheSlot> slots) {
        this.blocks = 1;
        slots.forEach(slot -> arrays.put(slot, new Held(new MirroredBuffer(allocate(slot, 1)), 1)));
    }

    private CacheStore(CacheStore original) {
        this.blocks = original.blocks;
        original.arrays.forEach((slot, held) -> arrays.put(slot, copied(slot, held, original.blocks)));
    }

    /** Returns the lock that a run holds from {@link #withLength} until it ends. */
    public Lock lock() {
        return lock;
    }

    public long blocks() {
        return blocks;
    }

    /** Returns the sizes of some dimensions together with the one that this store binds. */
    public Map<String, Long> withLength(Map<String, Long> dimensions) {
        Map<String, Long> all = new HashMap<>(dimensions);
        all.put(CacheSlot.BLOCKS, blocks);
        return all;
    }

    /** Returns a slot's buffer in a memory, for a run that holds the lock and will write to it. */
    public Object fetch(CacheSlot slot, Memory memory) {
        MirroredBuffer array = resized(slot, blocks);
        Object buffer = array.fetch(memory);
        array.markWritten(memory);
        return buffer;
    }

    /**
     * Lengthens the arrays to so many blocks, if they are shorter. They are replaced one at a time, so that the old and the new never
     * both exist whole. After a failure the store has its old length, to which the next run cuts any array back.
     */
    public void grow(long wanted) {
        lock.lock();
        try {
            if (wanted > blocks) {
                MemoryLimits limits = new MemoryLimits(HostMemory.INSTANCE);
                arrays.keySet().forEach(slot -> limits.add(slot.type().dtype(), slot.length(wanted)));
                limits.requireFit();
                resize(wanted);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Cuts the store back to one block. */
    public void release() {
        lock.lock();
        try {
            blocks = 1;
            resize(1);
            arrays.values().forEach(held -> held.array.releaseDeviceCopies());
        } finally {
            lock.unlock();
        }
    }

    public CacheStore copy() {
        lock.lock();
        try {
            return new CacheStore(this);
        } finally {
            lock.unlock();
        }
    }

    private void resize(long wanted) {
        List.copyOf(arrays.keySet()).forEach(slot -> resized(slot, wanted));
        blocks = wanted;
    }

    private MirroredBuffer resized(CacheSlot slot, long wanted) {
        Held held = arrays.get(slot);
        if (held == null) {
            throw new BadRequestException("the program attends through one CacheLayout, and the cache is of another");
        }
        if (held.blocks == wanted) {
            return held.array;
        }
        Held replacement = copied(slot, held, wanted);
        arrays.put(slot, replacement);
        held.array.releaseDeviceCopies();
        return replacement.array;
    }

    private static Held copied(CacheSlot slot, Held held, long wanted) {
        Object source = held.array.fetch(HostMemory.INSTANCE);
        NdArray target = allocate(slot, wanted);
        int before = (int) slot.length(held.blocks) / slot.heads();
        int after = (int) slot.length(wanted) / slot.heads();
        for (int head = 0; head < slot.heads(); head++) {
            System.arraycopy(source, head * before, target.data(), head * after, Math.min(before, after));
        }
        return new Held(new MirroredBuffer(target), wanted);
    }

    private static NdArray allocate(CacheSlot slot, long count) {
        DType type = slot.type().dtype();
        return NdArray.of(type, HostMemory.INSTANCE.allocate(type, slot.length(count)), slot.length(count));
    }
}
