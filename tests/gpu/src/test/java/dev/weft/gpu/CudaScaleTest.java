package dev.weft.gpu;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Device;
import dev.weft.conformance.ScaleConformance;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;

@Sampled(0)
class CudaScaleTest extends ScaleConformance {
    @BeforeEach
    void spareTheEmulator(TestInfo test) {
        assumeTrue(TestDevice.isReal() || !test.getTags().contains(BULKY), "needs a real GPU");
    }

    @Override
    protected Device device() {
        return TestDevice.get();
    }
}
