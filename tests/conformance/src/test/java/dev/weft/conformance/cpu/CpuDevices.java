package dev.weft.conformance.cpu;

import dev.weft.Device;
import dev.weft.cpu.internal.CpuBackend;
import dev.weft.cpu.internal.CpuOptions;

/** The CPU as the suite sees it: this machine's settings, unless a system property forces a vector width. */
final class CpuDevices {
    static final CpuOptions OPTIONS = CpuOptions.defaults()
            .withVectorBits(Integer.getInteger(
                    "weft.conformance.vectorBits", CpuOptions.defaults().vectorBits()));

    static final Device USUAL = of(OPTIONS);

    private CpuDevices() {}

    static Device of(CpuOptions options) {
        return Device.of(new CpuBackend(options));
    }
}
