package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.ArithmeticConformance;

@Sampled(0.1)
class CudaArithmeticTest extends ArithmeticConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }
}
