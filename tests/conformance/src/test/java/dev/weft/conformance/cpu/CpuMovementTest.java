package dev.weft.conformance.cpu;

import dev.weft.Device;
import dev.weft.conformance.MovementConformance;

class CpuMovementTest extends MovementConformance {
    @Override
    protected Device device() {
        return CpuDevices.USUAL;
    }
}
