package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.CacheConformance;

@Sampled(0.4)
class CudaCacheTest extends CacheConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }
}
