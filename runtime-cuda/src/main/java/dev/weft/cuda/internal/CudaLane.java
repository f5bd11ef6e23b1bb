package dev.weft.cuda.internal;

import dev.weft.array.DType;
import dev.weft.cuda.internal.driver.CapturedGraph;
import dev.weft.cuda.internal.driver.CudaException;
import dev.weft.cuda.internal.driver.CudaStream;
import dev.weft.cuda.internal.driver.DeviceMemory;
import dev.weft.cuda.internal.driver.Gpu;
import dev.weft.cuda.internal.driver.PinnedMemory;
import dev.weft.error.InsufficientMemoryException;
import dev.weft.internal.backend.Lane;
import dev.weft.internal.number.ElementBytes;
import java.lang.System.Logger.Level;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A stream, with the pinned memory that stages its transfers and the temporaries of its staged kernels. */
public final class CudaLane implements Lane {
    private static final int SMALLEST_STAGING = 64 << 10;
    private static final int LARGEST_STAGING = 16 << 20;
    private static final int STAGING_ALIGNMENT = 256;
    private static final int SMALLEST_TEMPORARY = 4 << 10;

    private final Gpu gpu;
    private final CudaStream stream;
    private @Nullable PinnedMemory staging;
    private int stagingBytes;

    /** The start of the staging memory that no queued copy uses. */
    private int unused;

    /** Copies from the staging memory into Java arrays, due when the stream is done. */
    private final List<Runnable> deliveries = new ArrayList<>();

    /** Sizes are powers of two. One that is outgrown stays until the lane closes, since a recording may use it. */
    private final Map<Temporary, DeviceMemory> temporaries = new HashMap<>();

    private record Temporary(int position, long bytes) {}

    /** Moves some elements of an array, through the staging memory from an offset on. */
    private interface Piece {
        void move(PinnedMemory staging, int offset, int firstElement, int bytes);
    }

    CudaLane(Gpu gpu) {
        this.gpu = gpu;
        stream = CudaStream.create(gpu);
    }

    public CudaStream stream() {
        return stream;
    }

    /** Returns memory that is the caller's until it queues its last use of it. */
    DeviceMemory temporary(int position, long bytes) {
        long rounded = Long.highestOneBit(Math.max(bytes, SMALLEST_TEMPORARY) - 1) * 2;
        return temporaries.computeIfAbsent(
                new Temporary(position, rounded), key -> DeviceMemory.allocate(gpu, rounded));
    }

    @Override
    public void upload(Object array, Object buffer) {
        int width = ElementBytes.width(array);
        inPieces(array, (pinned, offset, first, bytes) -> {
            ElementBytes.encode(pinned.view(offset, bytes), array, first, bytes / width);
            stream.upload(pinned, offset, (DeviceMemory) buffer, (long) first * width, bytes);
        });
    }

    @Override
    public void download(Object buffer, Object array) {
        int width = ElementBytes.width(array);
        inPieces(array, (pinned, offset, first, bytes) -> {
            stream.download((DeviceMemory) buffer, (long) first * width, pinned, offset, bytes);
            deliveries.add(() -> ElementBytes.decode(pinned.view(offset, bytes), array, first, bytes / width));
        });
    }

    @Override
    public void copy(Object source, long from, Object target, long to, DType dtype, long count) {
        if (count > 0) {
            long width = dtype.bytes();
            stream.copy((DeviceMemory) source, from * width, (DeviceMemory) target, to * width, count * width);
        }
    }

    @Override
    public void finish() {
        try {
            stream.synchronize();
            deliveries.forEach(Runnable::run);
        } finally {
            deliveries.clear();
            unused = 0;
        }
    }

    /**
     * A capture fails if, say, another library synchronises the context meanwhile. Nothing has run by then, so the caller
     * can launch the work directly, which also reports any failure that was not the capture's own.
     */
    @Override
    public @Nullable Replay record(Runnable work) {
        CapturedGraph recording;
        try {
            recording = stream.record(work);
        } catch (CudaException | InsufficientMemoryException e) {
            System.getLogger("dev.weft.cuda").log(Level.DEBUG, "launching without a CUDA graph", e);
            return null;
        }
        return new Replay() {
            @Override
            public void launch() {
                stream.replay(recording);
            }

            @Override
            public void close() {
                recording.close();
            }
        };
    }

    @Override
    public void close() {
        try (stream) {
            finish();
        } finally {
            temporaries.values().forEach(DeviceMemory::close);
            releaseStaging();
        }
    }

    private void inPieces(Object array, Piece piece) {
        int width = ElementBytes.width(array);
        int length = Array.getLength(array);
        for (int first = 0; first < length; ) {
            int count = Math.min(length - first, LARGEST_STAGING / width);
            int bytes = count * width;
            PinnedMemory pinned = makeRoom(bytes);
            int offset = unused;
            unused += (bytes + STAGING_ALIGNMENT - 1) / STAGING_ALIGNMENT * STAGING_ALIGNMENT;
            piece.move(pinned, offset, first, bytes);
            first += count;
        }
    }

    /** Waits if the staging memory is full, and then enlarges it so that the next run need not wait. */
    private PinnedMemory makeRoom(int bytes) {
        int needed = unused + bytes;
        if (staging != null && needed > stagingBytes) {
            finish();
            if (stagingBytes < LARGEST_STAGING) {
                releaseStaging();
            }
        }
        if (staging == null) {
            stagingBytes = Math.min(LARGEST_STAGING, Math.max(SMALLEST_STAGING, Integer.highestOneBit(needed - 1) * 2));
            staging = PinnedMemory.allocate(gpu, stagingBytes);
        }
        return staging;
    }

    private void releaseStaging() {
        PinnedMemory released = staging;
        staging = null;
        if (released != null) {
            released.close();
        }
    }
}
