package dev.weft.spark;

import dev.weft.Device;
import dev.weft.conformance.RandomGraphConformance;
import dev.weft.cpu.internal.CpuBackend;
import dev.weft.cpu.internal.CpuOptions;

/** Random graphs through Spark's older Janino, which is the one on this module's class path. Every kernel has vectors. */
class SparkJaninoTest extends RandomGraphConformance {
    private static final Device VECTORS =
            Device.of(new CpuBackend(CpuOptions.defaults().withVectorBits(256)));

    @Override
    protected Device device() {
        return VECTORS;
    }

    @Override
    protected double share() {
        return 0.06;
    }
}
