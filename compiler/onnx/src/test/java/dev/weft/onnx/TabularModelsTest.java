package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Device;
import dev.weft.onnx.internal.check.CaseResult;
import dev.weft.onnx.internal.check.CaseRunner;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The exports of {@code tests/fixtures/tabular_models.py} give ONNX Runtime's labels and scores on real flights. */
class TabularModelsTest {
    private static final Path SCRIPT = Path.of(System.getProperty("weft.root"), "tests/fixtures/tabular_models.py");
    private static final double TOLERANCE = 1e-5;

    @Test
    void agreeWithOnnxRuntime(@TempDir Path folder) throws IOException, InterruptedException {
        String python = System.getenv("WEFT_PYTHON");
        assumeTrue(python != null, "needs WEFT_PYTHON, a Python with the packages of .ci/requirements.txt");
        Process exporting = new ProcessBuilder(python, "-B", SCRIPT.toString(), folder.toString())
                .redirectErrorStream(true)
                .start();
        String printed = new String(exporting.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(exporting.waitFor()).as(printed).isZero();
        try (Stream<Path> cases = Files.list(folder)) {
            assertThat(cases).hasSizeGreaterThan(20).allSatisfy(model -> {
                CaseResult result = CaseRunner.run(model, Device.cpu(), TOLERANCE, TOLERANCE);
                assertThat(result.status()).as(result.detail()).isEqualTo(CaseResult.Status.PASSED);
            });
        }
    }
}
