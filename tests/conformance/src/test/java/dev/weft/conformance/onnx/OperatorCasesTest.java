package dev.weft.conformance.onnx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.onnx.internal.check.CaseResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** ONNX 1.22's public operator tests, compiled for the CPU. */
class OperatorCasesTest {
    /** These expect the reference evaluator's spacing, where Weft follows PyTorch and ONNX Runtime. */
    private static final List<String> DIFFERING = List.of(
            "test_resize_downsample_scales_linear_align_corners", "test_resize_downsample_scales_cubic_align_corners");

    @Test
    void requiredCasesPassAndNoOtherIsWrong(@TempDir Path folder) throws IOException {
        Map<String, CaseResult> results = CaseArchive.run(CaseArchive.shared("onnx/1.22/node-tests.tar.gz"), folder);
        List<String> required = Files.readAllLines(CaseArchive.shared("onnx/1.22/required.txt"));

        assertThat(results).hasSize(1765).containsKeys(required.toArray(new String[0]));
        assertThat(results.entrySet())
                .filteredOn(result -> result.getValue().status() == CaseResult.Status.FAILED)
                .filteredOn(result -> !DIFFERING.contains(result.getKey()))
                .isEmpty();
        assertThat(required)
                .filteredOn(name -> results.get(name).status() != CaseResult.Status.PASSED)
                .isEmpty();
        assertThat(results.get("test_training_dropout").detail()).contains("random output");
    }
}
