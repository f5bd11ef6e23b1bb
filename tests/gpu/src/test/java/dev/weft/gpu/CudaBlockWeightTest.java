package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.BlockWeightConformance;

@Sampled(0.1)
class CudaBlockWeightTest extends BlockWeightConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }
}
