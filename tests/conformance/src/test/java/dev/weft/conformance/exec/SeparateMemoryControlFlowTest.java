package dev.weft.conformance.exec;

import dev.weft.Device;
import dev.weft.conformance.ControlFlowConformance;

/** Decisions on a device whose work is queued, and which notices a buffer that is freed or read too soon. */
class SeparateMemoryControlFlowTest extends ControlFlowConformance {
    private final Device device = Device.of(new SeparateMemoryBackend());

    @Override
    protected Device device() {
        return device;
    }
}
