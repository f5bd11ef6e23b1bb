package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.ProgramConformance;

@Sampled(0.2)
class CudaProgramTest extends ProgramConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }
}
