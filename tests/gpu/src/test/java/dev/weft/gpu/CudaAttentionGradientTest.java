package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.training.AttentionGradientConformance;

@Sampled(0)
class CudaAttentionGradientTest extends AttentionGradientConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }
}
