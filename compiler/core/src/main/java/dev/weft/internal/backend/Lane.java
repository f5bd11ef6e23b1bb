package dev.weft.internal.backend;

import dev.weft.array.DType;
import org.jspecify.annotations.Nullable;

/**
 * An ordered queue of work with its own scratch memory: a stream on a GPU. One thread uses it at a time, though not
 * always the same thread. The defaults suit a backend that works on {@link HostMemory} and launches synchronously.
 */
public interface Lane extends AutoCloseable {
    /** A recorded sequence of launches and copies. */
    interface Replay extends AutoCloseable {
        /** Enqueues the whole sequence on the lane that recorded it. */
        void launch();

        @Override
        void close();
    }

    /** A buffer for reading, which stands for a part of another. */
    interface Window {
        /** Moves to these elements of a buffer, or with null lets go of it. */
        void show(@Nullable Object buffer, long from, long count);
    }

    /** Returns null if the backend's kernels need their buffers to start where they were allocated. */
    default @Nullable Window newWindow() {
        return null;
    }

    /** Allocates, as the memory would, a buffer that only this lane's launches and copies will be given. */
    default Object allocate(Memory memory, DType dtype, long count) {
        return memory.allocate(dtype, count);
    }

    /** Enqueues a copy of a whole Java array to the start of a buffer. The array stays as it is until finished. */
    default void upload(Object array, Object buffer) {
        HostMemory.INSTANCE.upload(array, buffer);
    }

    /** Enqueues a copy from the start of a buffer into a whole Java array, which is complete once finished. */
    default void download(Object buffer, Object array) {
        HostMemory.INSTANCE.download(buffer, array);
    }

    /** Enqueues a copy of some elements of a buffer, possibly none, to another of the same storage type. */
    default void copy(Object source, long from, Object target, long to, DType dtype, long count) {
        System.arraycopy(source, (int) from, target, (int) to, (int) count);
    }

    /** Says that these buffers keep their contents until the next call, so that what is derived from them may be kept too. */
    default void expectUnchanged(Object[] buffers) {}

    /**
     * Says that the launches and copies from here to {@link #endCommit} overwrite state. One that failed would leave it half
     * updated, so they must not allocate: no scratch memory, no thread, and no code that is still to be compiled. This
     * call is the last that may.
     */
    default void beginCommit() {}

    default void endCommit() {}

    /** Waits for all enqueued work, regardless of interrupts, and throws if any of it failed. */
    default void finish() {}

    /**
     * Records, without executing them, the launches and copies that {@code work} enqueues on this lane. The same work
     * has run on this lane before, and its buffers outlive the recording. Never called for host memory.
     *
     * @return null if the backend does not record
     */
    default @Nullable Replay record(Runnable work) {
        return null;
    }

    /** Waits for enqueued work and releases the lane. A program that is dropped unclosed never calls it. */
    @Override
    default void close() {}
}
