package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.training.TrainingConformance;
import org.junit.jupiter.api.Order;

@Sampled(0)
@Order(RealCompilersTest.AFTER)
class CudaTrainingTest extends TrainingConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }
}
