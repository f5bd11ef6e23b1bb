package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.DebuggingConformance;

class CudaDebuggingTest extends DebuggingConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }
}
