package dev.weft.conformance.cpu;

import dev.weft.Device;
import dev.weft.conformance.FoldConformance;

class CpuFoldTest extends FoldConformance {
    @Override
    protected Device device() {
        return CpuDevices.USUAL;
    }
}
