package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.RunConformance;

@Sampled(0.2)
class CudaRunTest extends RunConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }
}
