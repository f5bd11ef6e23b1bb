package dev.weft.blas;

import dev.weft.Device;

/** One device's copy of a {@link SharedArray} or of a view of one: what the plain routines take. */
public final class DeviceBuffer {
    private final SharedArray array;
    private final Device device;

    DeviceBuffer(SharedArray array, Device device) {
        this.array = array;
        this.device = device;
    }

    /** Returns the array of which this is a copy. */
    public SharedArray array() {
        return array;
    }

    /** Returns the device on which the copy lives. */
    public Device device() {
        return device;
    }

    @Override
    public String toString() {
        return array + " on " + device;
    }
}
