package dev.weft.conformance.exec;

import dev.weft.Device;
import dev.weft.conformance.ProgramConformance;

class CpuProgramTest extends ProgramConformance {
    @Override
    protected Device device() {
        return Device.cpu();
    }
}
