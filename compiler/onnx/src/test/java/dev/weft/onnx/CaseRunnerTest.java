package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.onnx.internal.check.CaseResult;
import dev.weft.onnx.internal.check.CaseRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CaseRunnerTest {
    @TempDir
    Path folder;

    @Test
    void passesWithinTheTolerance() throws IOException {
        assertThat(run("Neg", "f32[2]", -1.0005f, Float.NaN)).isEqualTo(new CaseResult(CaseResult.Status.PASSED, ""));
    }

    @Test
    void failsOnAValueOrAShape() throws IOException {
        assertThat(run("Neg", "f32[2]", -1.5f, Float.NaN))
                .isEqualTo(
                        new CaseResult(CaseResult.Status.FAILED, "output 'y' has -1.0 at position 0, expected -1.5"));
        assertThat(run("Neg", "f32[2]", -1, 0).detail()).contains("has NaN at position 1");
        assertThat(run("Neg", "f32[1,2]", -1, Float.NaN).detail()).contains("is f32[2], expected f32[1, 2]");
    }

    @Test
    void namesWhatIsUnsupported() throws IOException {
        CaseResult result = run("Det", "f32[]", 0);
        assertThat(result.status()).isEqualTo(CaseResult.Status.UNSUPPORTED);
        assertThat(result.detail()).startsWith("unsupported operator: Det");
    }

    @Test
    void failsAFolderWithoutData() throws IOException {
        Files.write(folder.resolve("model.onnx"), ModelText.model(13, "in x f32[2]; y = Neg(x); out y"));
        assertThat(CaseRunner.run(folder, Device.cpu(), 1e-3, 1e-5).status()).isEqualTo(CaseResult.Status.FAILED);
    }

    private CaseResult run(String operator, String expectedType, float... expected) throws IOException {
        Files.write(folder.resolve("model.onnx"), ModelText.model(13, "in x f32[2]; y = " + operator + "(x); out y"));
        Path data = Files.createDirectories(folder.resolve("test_data_set_0"));
        Files.write(data.resolve("input_0.pb"), tensor("f32[2]", 1, Float.NaN));
        Files.write(data.resolve("output_0.pb"), tensor(expectedType, expected));
        return CaseRunner.run(folder, Device.cpu(), 1e-3, 1e-5);
    }

    private static byte[] tensor(String type, float... values) {
        Proto tensor = ModelText.tensor("", type);
        for (float value : values) {
            tensor.real(4, value);
        }
        return tensor.toBytes();
    }
}
