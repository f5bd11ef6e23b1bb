package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.OperationConformance;

class CudaOperationTest extends OperationConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }

    @Override
    protected double share() {
        return TestDevice.isFull() ? 1 : 0.01;
    }
}
