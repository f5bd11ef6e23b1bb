package dev.weft.cpu.internal.hotspot;

import dev.weft.array.DType;
import dev.weft.cpu.internal.math.Multiples;
import dev.weft.internal.backend.HostMemory;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A part of a heap array that starts on a cache line, where that can be had. A 512-bit load from anywhere else touches
 * two lines, which costs a matrix product a quarter of its speed.
 *
 * <p>Java gives no control over addresses, but G1 puts an array of more than half a region at the start of one. So small
 * spans are cut from such a slab, which is collected with the last of them. Under other collectors a span is a plain
 * array. Only speed depends on any of this.
 */
public record Span(Object array, int start, int length) {
    static final int LINE_BYTES = 64;
    /** A program that needs no more than this should not have to clear a slab. */
    private static final int SMALLEST_ALIGNED_BYTES = 12 << 10;

    private static final int SMALLEST_ALIGNED_SCRATCH_BYTES = 1 << 10;

    static final long REGION_BYTES = VmOptions.isOn("UseG1GC")
            ? VmOptions.get("G1HeapRegionSize").map(Long::parseLong).orElse(0L)
            : 0;
    private static final boolean COMPACT_HEADERS = VmOptions.isOn("UseCompactObjectHeaders");

    /** For each type, the slab that spans are cut from and where its free part begins. */
    private record Slab(WeakReference<Object> array, int free) {}

    // A slab lives as long as any of its spans, so what lasts is kept apart from what comes and goes.
    private static final Map<DType, Slab> CONSTANT_SLABS = new EnumMap<>(DType.class);
    private static final Map<DType, Slab> WORKING_SLABS = new EnumMap<>(DType.class);
    private static final Map<DType, Slab> TRIAL_SLABS = new EnumMap<>(DType.class);

    /** Returns the array of a buffer, which is a span, a moving one or a plain array. */
    public static @Nullable Object arrayOf(@Nullable Object buffer) {
        return buffer instanceof Span span ? span.array : buffer instanceof MovingSpan moving ? moving.array : buffer;
    }

    /** Returns how many elements a buffer has room for. */
    public static int lengthOf(Object buffer) {
        return buffer instanceof Span span
                ? span.length
                : buffer instanceof MovingSpan moving ? moving.length : Array.getLength(buffer);
    }

    public static int startOf(@Nullable Object buffer) {
        return buffer instanceof Span span ? span.start : buffer instanceof MovingSpan moving ? moving.start : 0;
    }

    /** Tells whether spans of this size are aligned. */
    public static boolean aligns(long bytes) {
        return REGION_BYTES > 0 && bytes >= SMALLEST_ALIGNED_BYTES;
    }

    /** Returns a span of zeros for a constant. */
    public static Span allocateConstant(DType type, long length) {
        return allocate(type, length, CONSTANT_SLABS);
    }

    /** The same for a small one that {@linkplain #aligns is worth aligning} only together with others. */
    public static Span cutConstant(DType type, int length) {
        return cut(type, length, CONSTANT_SLABS);
    }

    /** Returns a span for what is read and written over and over, which pays for being aligned at a smaller size. */
    public static Span allocateScratch(DType type, long length) {
        return allocate(
                type,
                length * type.bytes() < SMALLEST_ALIGNED_SCRATCH_BYTES
                        ? length
                        : Math.max(length, SMALLEST_ALIGNED_BYTES / type.bytes()));
    }

    /**
     * Returns an array of this length or a little more, which with its header fills whole cache lines. Arrays made in a row
     * then start at the same place in a line, so that a loop which aligns one of them aligns them all.
     */
    public static Object allocateInStep(DType type, long length) {
        int headerBytes = LINE_BYTES - firstAligned(DType.I8);
        long bytes = Multiples.roundUp(headerBytes + length * type.bytes(), LINE_BYTES) - headerBytes;
        return HostMemory.INSTANCE.allocate(
                type, Math.max(length, Math.min(bytes / type.bytes(), HostMemory.INSTANCE.maxElements())));
    }

    /** Returns a whole new array. */
    public static Span unaligned(DType type, long length) {
        return new Span(HostMemory.INSTANCE.allocate(type, length), 0, (int) length);
    }

    /** Returns a span of zeros. */
    public static Span allocate(DType type, long length) {
        return allocate(type, length, Promoter.isCurrentThread() ? TRIAL_SLABS : WORKING_SLABS);
    }

    private static Span allocate(DType type, long length, Map<DType, Slab> slabs) {
        long bytes = length * type.bytes();
        if (!aligns(bytes) || length > HostMemory.INSTANCE.maxElements() - LINE_BYTES) {
            return unaligned(type, length);
        }
        int first = firstAligned(type);
        return bytes > REGION_BYTES / 2
                ? new Span(HostMemory.INSTANCE.allocate(type, first + length), first, (int) length)
                : cut(type, (int) length, slabs);
    }

    private static int firstAligned(DType type) {
        return (LINE_BYTES - (COMPACT_HEADERS ? 12 : 16)) / type.bytes();
    }

    private static synchronized Span cut(DType type, int length, Map<DType, Slab> slabs) {
        int first = firstAligned(type);
        Slab slab = slabs.get(type);
        Object array = slab == null ? null : slab.array.get();
        int start = slab == null ? first : slab.free;
        if (array == null || start + length > Array.getLength(array)) {
            // The first slab often holds little, so it is only as large as it must be to start a region.
            long bytes = array == null ? REGION_BYTES / 2 + LINE_BYTES : REGION_BYTES - LINE_BYTES;
            array = HostMemory.INSTANCE.allocate(type, bytes / type.bytes());
            start = first;
        }
        int free = start + (int) Multiples.roundUp(length, LINE_BYTES / type.bytes());
        slabs.put(type, new Slab(new WeakReference<>(array), free));
        return new Span(array, start, length);
    }
}
