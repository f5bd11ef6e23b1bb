package dev.weft.conformance.exec;

import dev.weft.Device;
import dev.weft.conformance.BlasConformance;

class CpuBlasTest extends BlasConformance {
    @Override
    protected Device device() {
        return Device.cpu();
    }
}
