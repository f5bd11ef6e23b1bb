package dev.weft.conformance.training;

import dev.weft.Device;

class CpuGradientTest extends GradientConformance {
    @Override
    protected Device device() {
        return Device.cpu();
    }
}
