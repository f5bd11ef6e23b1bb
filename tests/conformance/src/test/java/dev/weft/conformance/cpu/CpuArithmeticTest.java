package dev.weft.conformance.cpu;

import dev.weft.Device;
import dev.weft.conformance.ArithmeticConformance;

class CpuArithmeticTest extends ArithmeticConformance {
    @Override
    protected Device device() {
        return CpuDevices.USUAL;
    }
}
