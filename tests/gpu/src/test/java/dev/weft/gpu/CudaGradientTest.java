package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.training.GradientConformance;
import org.junit.jupiter.api.Order;

@Sampled(0.2)
@Order(RealCompilersTest.AFTER)
class CudaGradientTest extends GradientConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }

    @Override
    protected double share() {
        return TestDevice.isFull() ? 1 : 0.03;
    }
}
