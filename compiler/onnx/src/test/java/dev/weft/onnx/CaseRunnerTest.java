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
                        new CaseResult(
                                CaseResult.Status.FAILED,
                                "test_data_set_0: output 'y' has 1 mismatch in 2 values; the largest, 0.5, is at [0]: -1.0, expected -1.5"));
        assertThat(run("Neg", "f32[2]", -1, 0).detail()).contains("at [1]: nan, expected 0.0");
        assertThat(run("Neg", "f32[1,2]", -1, Float.NaN).detail()).contains("is f32[2], expected f32[1, 2]");
    }

    @Test
    void namesTheDataSetAndCountsTheMismatches() throws IOException {
        Files.write(folder.resolve("model.onnx"), ModelText.model(13, "in x f32[2,2]; y = Neg(x); out y"));
        write(0, "input_0", tensor("f32[2,2]", 1, 2, 3, 4));
        write(0, "output_0", tensor("f32[2,2]", -1, -2, -3, -4));
        write(1, "input_0", tensor("f32[2,2]", 1, 2, 3, 4));
        write(1, "output_0", tensor("f32[2,2]", 0, -2, 5, -2));
        assertThat(run().detail())
                .isEqualTo("test_data_set_1: output 'y' has 3 mismatches in 4 values;"
                        + " the largest, 8.0, is at [1, 0]: -3.0, expected 5.0");
    }

    @Test
    void comparesAnOutputThatIsListedTwiceInBothPlaces() throws IOException {
        Files.write(
                folder.resolve("model.onnx"), ModelText.model(13, "in x f32[1]; y = Neg(x); z = Abs(x); out y y z"));
        write(0, "input_0", tensor("f32[1]", 2));
        write(0, "output_0", tensor("f32[1]", -2));
        write(0, "output_1", tensor("f32[1]", -2));
        write(0, "output_2", tensor("f32[1]", 2));
        assertThat(run()).isEqualTo(new CaseResult(CaseResult.Status.PASSED, ""));
        write(0, "output_1", tensor("f32[1]", 2));
        assertThat(run().detail()).contains("output 'y' has 1 mismatch");
    }

    @Test
    void givesNamedTensorsToTheirInputsAndTheOthersInOrder() throws IOException {
        Files.write(folder.resolve("model.onnx"), ModelText.model(13, "in a f32[1]; in b f32[1]; y = Sub(a,b); out y"));
        write(0, "input_0", ModelText.tensor("b", "f32[1]").real(4, 1).toBytes());
        write(0, "input_1", tensor("f32[1]", 5));
        write(0, "output_0", tensor("f32[1]", 4));
        assertThat(run()).isEqualTo(new CaseResult(CaseResult.Status.PASSED, ""));
        write(0, "input_2", tensor("f32[1]", 5));
        assertThat(run().detail()).isEqualTo("test_data_set_0: it holds more inputs than the model takes");
    }

    @Test
    void namesWhatIsUnsupported() throws IOException {
        CaseResult result = run("Dream", "f32[]", 0);
        assertThat(result.status()).isEqualTo(CaseResult.Status.UNSUPPORTED);
        assertThat(result.detail()).startsWith("unsupported operator: Dream");
    }

    @Test
    void failsAFolderWithoutData() throws IOException {
        Files.write(folder.resolve("model.onnx"), ModelText.model(13, "in x f32[2]; y = Neg(x); out y"));
        assertThat(CaseRunner.run(folder, Device.cpu(), 1e-3, 1e-5).status()).isEqualTo(CaseResult.Status.FAILED);
    }

    private CaseResult run(String operator, String expectedType, float... expected) throws IOException {
        Files.write(folder.resolve("model.onnx"), ModelText.model(13, "in x f32[2]; y = " + operator + "(x); out y"));
        write(0, "input_0", tensor("f32[2]", 1, Float.NaN));
        write(0, "output_0", tensor(expectedType, expected));
        return run();
    }

    private CaseResult run() {
        return CaseRunner.run(folder, Device.cpu(), 1e-3, 1e-5);
    }

    private void write(int dataSet, String name, byte[] tensor) throws IOException {
        Files.write(
                Files.createDirectories(folder.resolve("test_data_set_" + dataSet))
                        .resolve(name + ".pb"),
                tensor);
    }

    private static byte[] tensor(String type, float... values) {
        Proto tensor = ModelText.tensor("", type);
        for (float value : values) {
            tensor.real(4, value);
        }
        return tensor.toBytes();
    }
}
