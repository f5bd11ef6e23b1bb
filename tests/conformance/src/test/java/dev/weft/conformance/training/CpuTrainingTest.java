package dev.weft.conformance.training;

import dev.weft.Device;

class CpuTrainingTest extends TrainingConformance {
    @Override
    protected Device device() {
        return Device.cpu();
    }
}
