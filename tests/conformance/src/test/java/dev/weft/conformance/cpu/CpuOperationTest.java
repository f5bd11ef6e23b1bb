package dev.weft.conformance.cpu;

import dev.weft.Device;
import dev.weft.conformance.OperationConformance;

class CpuOperationTest extends OperationConformance {
    @Override
    protected Device device() {
        return CpuDevices.USUAL;
    }
}
