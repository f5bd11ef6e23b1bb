package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.BlasConformance;

@Sampled(0.2)
class CudaBlasTest extends BlasConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }
}
