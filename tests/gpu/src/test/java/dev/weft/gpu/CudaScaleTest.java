package dev.weft.gpu;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Device;
import dev.weft.conformance.ScaleConformance;

class CudaScaleTest extends ScaleConformance {
    @Override
    protected Device device() {
        assumeTrue(TestDevice.isReal(), "needs a real GPU");
        return TestDevice.get();
    }
}
