package dev.weft.conformance.cpu;

import dev.weft.Device;
import dev.weft.conformance.RoutineConformance;
import dev.weft.cpu.internal.CpuOptions;

/** Three threads divide even short rows, and unevenly. The other tests of operations cover a single thread. */
class CpuRoutineTest extends RoutineConformance {
    @Override
    protected Device device() {
        return CpuDevices.alone(CpuOptions.defaults().withThreads(3).withWorkPerThread(2000));
    }
}
