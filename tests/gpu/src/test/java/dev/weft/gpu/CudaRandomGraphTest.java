package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.RandomGraphConformance;

class CudaRandomGraphTest extends RandomGraphConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }

    @Override
    protected double share() {
        return TestDevice.isFull() ? 0.25 : 0.01;
    }
}
