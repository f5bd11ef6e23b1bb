package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.training.TrainingConformance;

@Sampled(0)
class CudaTrainingTest extends TrainingConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }
}
