package dev.weft.conformance.training;

import dev.weft.Device;

class CpuAttentionGradientTest extends AttentionGradientConformance {
    @Override
    protected Device device() {
        return Device.cpu();
    }
}
