package dev.weft.cpu;

import dev.weft.Device;
import dev.weft.conformance.CacheConformance;
import dev.weft.conformance.cpu.CpuDevices;

class CpuCacheTest extends CacheConformance {
    @Override
    protected Device device() {
        return CpuDevices.USUAL;
    }
}
