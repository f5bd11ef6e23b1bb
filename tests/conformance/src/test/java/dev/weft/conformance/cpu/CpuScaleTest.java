package dev.weft.conformance.cpu;

import dev.weft.Device;
import dev.weft.conformance.ScaleConformance;
import java.util.List;

class CpuScaleTest extends ScaleConformance {
    @Override
    protected Device device() {
        return CpuDevices.USUAL;
    }

    @Override
    protected List<Device> equivalentDevices() {
        return List.of(
                CpuDevices.of(CpuDevices.OPTIONS.withThreads(1)),
                CpuDevices.of(CpuDevices.OPTIONS.withThreads(5).withWorkPerThread(1)));
    }
}
