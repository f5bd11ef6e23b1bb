package dev.weft.gpu;

import dev.weft.Device;

/** The GPU under test: the emulator, unless the system property {@code weft.gpu.real} is true. */
final class TestDevice {
    private TestDevice() {}

    static Device get() {
        if (!isReal()) {
            Emulator.require();
        }
        return Device.cuda(0);
    }

    static boolean isReal() {
        return Boolean.getBoolean("weft.gpu.real");
    }

    /** Tells whether to run everything, which {@code weft.gpu.full} asks for, rather than a seeded share. */
    static boolean isFull() {
        return Boolean.getBoolean("weft.gpu.full");
    }
}
