package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.RoutineConformance;

@Sampled(0.2)
class CudaRoutineTest extends RoutineConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }

    @Override
    protected int longRow() {
        return TestDevice.isReal() ? super.longRow() : 5003;
    }
}
