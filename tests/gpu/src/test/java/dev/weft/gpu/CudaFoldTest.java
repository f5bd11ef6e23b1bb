package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.FoldConformance;

class CudaFoldTest extends FoldConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }
}
