package dev.weft.cpu.internal.launch;

import dev.weft.array.DType;
import dev.weft.internal.exec.HostMemory;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.EnumMap;
import java.util.Map;

/**
 * A part of a heap array that starts on a cache line, where that can be had. A 512-bit load from anywhere else touches
 * two lines, which costs a matrix product a quarter of its speed.
 *
 * <p>Java gives no control over addresses, but G1 puts an array of more than half a region at the start of one. So small
 * spans are cut from such a slab, which is collected with the last of them. Under other collectors a span is a plain
 * array. Only speed depends on any of this.
 */
public record Span(Object array, int start, int length) {
    private static final int LINE_BYTES = 64;
    /** A program that needs no more than this should not have to clear a slab. */
    private static final int SMALLEST_ALIGNED_BYTES = 12 << 10;

    private static final long REGION_BYTES = VmOptions.isOn("UseG1GC")
            ? VmOptions.get("G1HeapRegionSize").map(Long::parseLong).orElse(0L)
            : 0;
    private static final boolean COMPACT_HEADERS = VmOptions.isOn("UseCompactObjectHeaders");

    /** For each type, the slab that spans are cut from and where its free part begins. */
    private record Slab(WeakReference<Object> array, int free) {}

    private static final Map<DType, Slab> SLABS = new EnumMap<>(DType.class);

    /** Returns a span of zeros. */
    static Span allocate(DType type, long length) {
        long bytes = length * type.bytes();
        if (REGION_BYTES == 0 || bytes < SMALLEST_ALIGNED_BYTES) {
            return new Span(HostMemory.INSTANCE.allocate(type, length), 0, (int) length);
        }
        int first = (LINE_BYTES - (COMPACT_HEADERS ? 12 : 16)) / type.bytes();
        return bytes > REGION_BYTES / 2
                ? new Span(HostMemory.INSTANCE.allocate(type, first + length), first, (int) length)
                : cut(type, first, (int) length);
    }

    private static synchronized Span cut(DType type, int first, int length) {
        Slab slab = SLABS.get(type);
        Object array = slab == null ? null : slab.array.get();
        int start = slab == null ? first : slab.free;
        if (array == null || start + length > Array.getLength(array)) {
            array = HostMemory.INSTANCE.allocate(type, (REGION_BYTES - LINE_BYTES) / type.bytes());
            start = first;
        }
        int free = start + (int) Blocking.roundUp(length, LINE_BYTES / type.bytes());
        SLABS.put(type, new Slab(new WeakReference<>(array), free));
        return new Span(array, start, length);
    }
}
