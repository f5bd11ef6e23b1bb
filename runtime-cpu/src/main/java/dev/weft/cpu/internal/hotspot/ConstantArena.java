package dev.weft.cpu.internal.hotspot;

import dev.weft.array.DType;
import dev.weft.cpu.internal.math.Multiples;
import dev.weft.error.InsufficientMemoryException;
import dev.weft.internal.backend.HostMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Places the large constants of one program. G1 rounds a large array up to whole regions, which can double what it
 * takes. Where the heap cannot afford that, constants lie side by side in slabs of many regions.
 */
public final class ConstantArena {
    /** Expects nothing, and so gives each large constant an array of its own. */
    public static final ConstantArena ROOMY = new ConstantArena(0, 0);

    /** A slab wastes about one of its regions, and needs all of them free in a row. */
    private static final int SLAB_REGIONS = 32;

    /** A slab takes at most one part in so many of the heap. */
    private static final int FEWEST_SLABS = 12;

    /** Starting on cache lines adds at most one part in so many to constants that are worth it. */
    private static final int PADDING_SHARE = 192;

    /** The unused end of each slab. */
    private final List<Span> rests = new ArrayList<>();

    /** Longer constants get arrays of their own. */
    private final long longestBytes;

    private long expectedBytes;
    private long slabBytes =
            Math.min(SLAB_REGIONS * Span.REGION_BYTES, HostMemory.INSTANCE.capacityBytes() / FEWEST_SLABS);

    private ConstantArena(long expectedBytes, long longestBytes) {
        this.longestBytes = longestBytes;
        this.expectedBytes = expectedBytes;
    }

    /** Returns an arena that wastes little on constants of so many bytes in all. */
    public static ConstantArena tight(long expectedBytes) {
        return new ConstantArena(expectedBytes, Long.MAX_VALUE);
    }

    /**
     * Returns an arena for constants of these sizes in bytes, in which only those lie side by side that need a slab to be aligned.
     * Threads can then clear the large ones' arrays at the same time.
     */
    public static ConstantArena roomy(LongStream sizes) {
        long longest = Span.REGION_BYTES / 2;
        return new ConstantArena(sizes.filter(bytes -> bytes <= longest).sum(), longest);
    }

    /** Returns a span of zeros. */
    public Span allocate(DType type, int length) {
        long bytes = (long) length * type.bytes();
        Span shared = Span.aligns(bytes) && bytes <= longestBytes ? cut(type, length) : null;
        return shared != null ? shared : Span.allocateConstant(type, length);
    }

    /** Returns a span of zeros that need not start on a cache line, and so takes no share of a slab unless the heap is tight. */
    public Span allocateAnywhere(DType type, int length) {
        return this == ROOMY ? new Span(HostMemory.INSTANCE.allocate(type, length), 0, length) : allocate(type, length);
    }

    /** Returns null for a constant that would have a slab to itself. */
    private synchronized @Nullable Span cut(DType type, int length) {
        long room = Multiples.roundUp(length, Span.LINE_BYTES / type.bytes());
        Span rest = takeRest(type, room);
        if (rest == null) {
            rest = openSlab(type, room * type.bytes());
        }
        expectedBytes -= (long) length * type.bytes();
        if (rest == null) {
            return null;
        }
        rests.add(new Span(rest.array(), rest.start() + (int) room, rest.length() - (int) room));
        return new Span(rest.array(), rest.start(), length);
    }

    /** Returns room for two or more constants of this size, or null. It fills whole regions unless it holds all that is expected. */
    private @Nullable Span openSlab(DType type, long bytes) {
        while (true) {
            long count = Math.min(expectedBytes, slabBytes) / bytes;
            if (count < 2 || expectedBytes <= Span.REGION_BYTES / 2) {
                return null;
            }
            long wholeRegions = Multiples.roundUp(count * bytes + Span.LINE_BYTES, Span.REGION_BYTES);
            try {
                return Span.allocate(
                        type,
                        Math.min(wholeRegions - Span.LINE_BYTES, expectedBytes + expectedBytes / PADDING_SHARE)
                                / type.bytes());
            } catch (InsufficientMemoryException e) {
                // What is free may lie in shorter runs of regions.
                slabBytes = count * bytes / 2;
            }
        }
    }

    private @Nullable Span takeRest(DType type, long room) {
        for (int i = 0; i < rests.size(); i++) {
            Span rest = rests.get(i);
            if (rest.length() >= room && rest.array().getClass().componentType() == type.storageType()) {
                return rests.remove(i);
            }
        }
        return null;
    }
}
