package dev.weft.cpu.internal.step;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.cpu.internal.hotspot.MovingSpan;
import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.error.InsufficientMemoryException;
import dev.weft.internal.backend.HostMemory;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.Kernel;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The buffers on which a kernel is practised. It writes to arrays that nothing reads. It reads those of a real launch where they
 * still exist, which costs no memory and gives the JIT true branches to learn from; whatever they hold by then does no harm.
 */
final class PracticeBuffers {
    /** The share of the free heap that practice may take. */
    private static final double FREE_SHARE = 0.25;

    private static final int PATTERN_LENGTH = 251;

    /** Trials run on one thread, so they can write to the same arrays for as long as the collector leaves them. */
    private static final Map<DType, WeakReference<Object>> SINKS = new EnumMap<>(DType.class);

    /** The buffers of a kernel, by what it does with them. */
    record Slots(List<Buffer> read, List<Buffer> written, int count) {
        static Slots of(Kernel kernel) {
            List<Buffer> written = kernel.writes();
            List<Buffer> read = new ArrayList<>();
            int count = 0;
            for (Buffer buffer : written) {
                count = Math.max(count, buffer.slot() + 1);
            }
            for (Buffer buffer : kernel.reads()) {
                count = Math.max(count, buffer.slot() + 1);
                read.add(buffer);
            }
            return new Slots(read, written, count);
        }
    }

    private final Slots slots;
    private final int[] lengths;
    private volatile boolean measured;
    private volatile List<WeakReference<@Nullable Object>> borrowed = List.of();

    PracticeBuffers(Slots slots) {
        this.slots = slots;
        this.lengths = new int[slots.count];
    }

    boolean isMeasured() {
        return measured;
    }

    /** Notes the lengths of a launch's buffers, once. It allocates nothing, so a commit may call it. */
    void measure(@Nullable Object[] buffers) {
        if (!measured) {
            for (int slot = 0; slot < lengths.length; slot++) {
                Object buffer = buffers[slot];
                lengths[slot] = buffer == null ? 0 : Span.lengthOf(buffer);
            }
            measured = true;
        }
    }

    /** Remembers a launch's buffers without keeping them alive. One that moves could be taken from under a trial. */
    void borrow(@Nullable Object[] buffers) {
        List<WeakReference<@Nullable Object>> references = new ArrayList<>();
        for (Object buffer : buffers) {
            references.add(new WeakReference<>(buffer instanceof MovingSpan ? null : buffer));
        }
        borrowed = references;
    }

    /** Returns buffers for a launch, or throws if the heap is too full. */
    @Nullable
    Object[] allocate() {
        List<WeakReference<@Nullable Object>> references = borrowed;
        @Nullable Object[] buffers = new Object[slots.count];
        List<Buffer> missing = new ArrayList<>();
        for (Buffer buffer : slots.read) {
            buffers[buffer.slot()] =
                    references.isEmpty() ? null : references.get(buffer.slot()).get();
            if (buffers[buffer.slot()] == null) {
                missing.add(buffer);
            }
        }
        Map<DType, Integer> sources = longest(missing);
        Map<DType, Integer> sinks = longest(slots.written);
        Runtime runtime = Runtime.getRuntime();
        long free = runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
        if ((double) (bytes(sources) + bytes(sinks)) > FREE_SHARE * (double) free) {
            throw new InsufficientMemoryException("the heap has no room for the trial of a kernel");
        }
        sources.forEach((type, length) -> assign(buffers, missing, type, varied(type, length)));
        sinks.forEach((type, length) -> assign(buffers, slots.written, type, sink(type, length)));
        return buffers;
    }

    /** Returns an array of this length or more. */
    private static synchronized Object sink(DType type, int length) {
        Object known = SINKS.containsKey(type) ? SINKS.get(type).get() : null;
        if (known == null || Array.getLength(known) < length) {
            known = HostMemory.INSTANCE.allocate(type, length);
            SINKS.put(type, new WeakReference<>(known));
        }
        return known;
    }

    private Map<DType, Integer> longest(List<Buffer> buffers) {
        Map<DType, Integer> longest = new EnumMap<>(DType.class);
        buffers.forEach(buffer -> longest.merge(buffer.dtype(), lengths[buffer.slot()], Math::max));
        return longest;
    }

    private static long bytes(Map<DType, Integer> lengths) {
        return lengths.entrySet().stream()
                .mapToLong(entry -> (long) entry.getValue() * entry.getKey().bytes())
                .sum();
    }

    private static void assign(@Nullable Object[] buffers, List<Buffer> slots, DType type, Object array) {
        slots.stream().filter(buffer -> buffer.dtype() == type).forEach(buffer -> buffers[buffer.slot()] = array);
    }

    /** Returns small numbers of both signs, so that comparisons go both ways. */
    private static Object varied(DType type, int length) {
        Object array = HostMemory.INSTANCE.allocate(type, length);
        int filled = Math.min(length, PATTERN_LENGTH);
        for (int i = 0; i < filled; i++) {
            System.arraycopy(NdArray.scalar(type, i * i % 7 * 0.75 - 1).data(), 0, array, i, 1);
        }
        for (; filled < length; filled += Math.min(filled, length - filled)) {
            System.arraycopy(array, 0, array, filled, Math.min(filled, length - filled));
        }
        return array;
    }
}
