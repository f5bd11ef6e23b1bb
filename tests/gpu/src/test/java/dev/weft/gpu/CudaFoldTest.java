package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.FoldConformance;

@Sampled(0.2)
class CudaFoldTest extends FoldConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }
}
