package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.ArithmeticConformance;

class CudaArithmeticTest extends ArithmeticConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }
}
