package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.AttentionConformance;

@Sampled(0.4)
class CudaAttentionTest extends AttentionConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }
}
