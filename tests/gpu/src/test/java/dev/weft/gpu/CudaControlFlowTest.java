package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.ControlFlowConformance;

class CudaControlFlowTest extends ControlFlowConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }
}
