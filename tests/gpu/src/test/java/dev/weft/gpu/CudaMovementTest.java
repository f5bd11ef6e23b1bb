package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.MovementConformance;

@Sampled(0.3)
class CudaMovementTest extends MovementConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }
}
