package dev.weft.conformance.export;

import dev.weft.Device;
import dev.weft.conformance.OperationConformance;
import dev.weft.conformance.random.GraphTrial;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

/** Runs each exported operation on each type in ONNX Runtime. */
class ExportedOperationsTest extends OperationConformance {
    @TempDir
    static Path folder;

    @Override
    protected Device device() {
        throw new UnsupportedOperationException("ONNX Runtime stands in for the device");
    }

    @Override
    protected double share() {
        return 0.1;
    }

    @Override
    protected void check(String name, GraphTrial trial) {
        ExportTrials.assertAgrees(name, trial, folder, name.contains("views"));
    }
}
