package dev.weft.array;

import dev.weft.internal.array.BlockLayout;
import dev.weft.internal.array.WordSlab;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Reads the quantised weights of one model into a few large arrays. With an array for each, G1 would round every one up to whole
 * regions and start a marking cycle for many. The price is that a weight keeps its neighbours alive.
 *
 * <p>Reserve all weights first, which allocates nothing, and then read them on any threads.
 */
public final class QuantisedArrays {
    /** 128 MB: dozens of regions, and still easy to find room for in a heap that is nearly full. */
    private static final long SLAB_INTS = 32 << 20;

    private WordSlab slab = new WordSlab();

    /** The room for one weight. */
    @FunctionalInterface
    public interface Reservation {
        /** Does what {@link QuantisedArray#read(BlockFormat, FileChannel, long, long...)} does. Only the first call has the room. */
        QuantisedArray read(FileChannel file, long position) throws IOException;
    }

    /** Begins with no weights. */
    public QuantisedArrays() {}

    /** Reserves room for a weight. */
    public synchronized Reservation reserve(BlockFormat format, long... shape) {
        long[] lengths = shape.clone();
        BlockLayout layout = QuantisedArray.layout(format, lengths);
        if (!slab.hasRoom(layout, SLAB_INTS)) {
            slab = new WordSlab();
        }
        AtomicReference<WordSlab.Place> unused = new AtomicReference<>(slab.reserve(layout));
        return (file, position) -> QuantisedArray.read(
                format,
                file,
                position,
                lengths,
                Objects.requireNonNull(unused.getAndSet(WordSlab.Place.alone(layout))));
    }
}
