package dev.weft.blas;

import dev.weft.Device;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.backend.Backend;
import dev.weft.internal.backend.HostMemory;
import dev.weft.internal.backend.Memory;
import dev.weft.internal.state.MirroredBuffer;
import java.util.Arrays;

/**
 * An array that keeps a copy on each device that has used it, knows which copies are current, and transfers only to
 * refresh a stale one. A view shares its array's storage and copies.
 *
 * <p>Many threads may read an array at once. A thread that writes it must have it, with all its views, to itself.
 */
public final class SharedArray implements AutoCloseable {
    private static final int MAX_RANK = 8;

    private final MirroredBuffer storage;
    private final DType dtype;
    private final long capacity;
    private final StridedLayout layout;

    private SharedArray(MirroredBuffer storage, DType dtype, long capacity, StridedLayout layout) {
        if (layout.rank() > MAX_RANK) {
            throw new InvalidInputException("a shared array has at most " + MAX_RANK + " axes, not " + layout.rank());
        }
        this.storage = storage;
        this.dtype = dtype;
        this.capacity = capacity;
        this.layout = layout;
    }

    /** Returns an array that holds a copy of the values. */
    public static SharedArray of(NdArray values) {
        return adopt(values.copy());
    }

    /** Returns an array of zeros. */
    public static SharedArray zeros(DType dtype, long... shape) {
        return adopt(NdArray.zeros(dtype, shape));
    }

    private static SharedArray adopt(NdArray values) {
        return new SharedArray(
                new MirroredBuffer(values), values.dtype(), values.size(), StridedLayout.dense(0, values.shape()));
    }

    /** Returns the element type. */
    public DType dtype() {
        return dtype;
    }

    /** Returns the length of each axis. */
    public long[] shape() {
        return layout.lengths();
    }

    /**
     * Returns a view whose element {@code i} lies {@code offset + i[0] * strides[0] + ...} elements after the start of
     * the storage, whichever view this one is. Strides may be negative, and in a view that is only read, zero.
     */
    public SharedArray view(long offset, long[] shape, long[] strides) {
        if (shape.length != strides.length || Arrays.stream(shape).anyMatch(length -> length < 0)) {
            throw new InvalidInputException("view: needs a stride for each axis and no negative length, not the shape "
                    + Arrays.toString(shape) + " with the strides " + Arrays.toString(strides));
        }
        StridedLayout view = StridedLayout.of(offset, shape, strides);
        if (!fits(view)) {
            throw new InvalidInputException("view: the shape " + view.shape() + " with the strides " + view.strides()
                    + " from offset " + offset + " leaves the " + capacity + " elements of the storage");
        }
        return new SharedArray(storage, dtype, capacity, view.count() == 0 ? StridedLayout.dense(0, shape) : view);
    }

    /** Returns a vector as BLAS describes one: {@code length} elements of the storage, {@code stride} apart. */
    public SharedArray vector(long offset, long length, long stride) {
        return view(offset, new long[] {length}, new long[] {stride});
    }

    /** Returns a dense copy of the current values, first bringing them to the host if they are stale there. */
    public NdArray toNdArray() {
        Object host = storage.fetch(HostMemory.INSTANCE);
        NdArray result = NdArray.zeros(dtype, shape());
        forEachRun((stored, packed, length) -> System.arraycopy(host, stored, result.data(), packed, length));
        return result;
    }

    /** Replaces the values with those of an array of the same type and shape. Every device's copy becomes stale. */
    public void set(NdArray values) {
        if (values.dtype() != dtype || !Arrays.equals(values.shape(), shape())) {
            throw new InvalidInputException("set: the array is " + this + ", but the values are " + values.describe());
        }
        Object host = isWhole() ? storage.reserve(HostMemory.INSTANCE) : storage.fetch(HostMemory.INSTANCE);
        forEachRun((stored, packed, length) -> System.arraycopy(values.data(), packed, host, stored, length));
        storage.markWritten(HostMemory.INSTANCE);
    }

    /** Tells whether the device has a copy that is current. */
    public boolean isCurrentOn(Device device) {
        return storage.isCurrent(memoryOf(device));
    }

    /** Makes the device's copy current, allocating and transferring if need be, and returns it. */
    public DeviceBuffer transferTo(Device device) {
        storage.fetch(memoryOf(device));
        return bufferOn(device);
    }

    /** Returns the device's copy as it is. It may be missing or stale, which a plain routine then refuses. */
    public DeviceBuffer bufferOn(Device device) {
        return new DeviceBuffer(this, device);
    }

    /** Brings the values to the host and frees the copies on other devices. The array stays usable. */
    @Override
    public void close() {
        storage.releaseDeviceCopies();
    }

    @Override
    public String toString() {
        return dtype.toString() + layout.shape();
    }

    MirroredBuffer storage() {
        return storage;
    }

    /** Returns the number of elements in the storage. */
    long capacity() {
        return capacity;
    }

    StridedLayout layout() {
        return layout;
    }

    /** Tells whether this view is all of its storage, in order. */
    boolean isWhole() {
        return layout.isDense() && layout.count() == capacity;
    }

    static Memory memoryOf(Device device) {
        Backend backend = device.backend();
        backend.connect();
        return backend.memory();
    }

    private boolean fits(StridedLayout view) {
        try {
            return view.count() == 0 || (view.first() >= 0 && view.last() < capacity);
        } catch (ArithmeticException e) {
            return false;
        }
    }

    private interface RunAction {
        void accept(int stored, int packed, int length);
    }

    private void forEachRun(RunAction action) {
        int parts = dtype.isComplex() ? 2 : 1;
        long count = layout.count();
        long run = layout.isDense() ? count : 1;
        for (long element = 0; element < count; element += run) {
            action.accept(layout.position(element) * parts, (int) element * parts, (int) run * parts);
        }
    }
}
