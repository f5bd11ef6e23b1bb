package dev.weft.conformance.cpu;

import dev.weft.Device;
import dev.weft.conformance.RunConformance;

class CpuRunTest extends RunConformance {
    @Override
    protected Device device() {
        return CpuDevices.USUAL;
    }
}
