package dev.weft.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandsTest {
    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {"info", "run", "bench", "generate", "chat", "explain", "convert", "check", "sample", "classpath"
            })
    void eachCommandHasHelp(String command) {
        assertThat(Outcome.ofSuccess("--help").out()).contains(command);
        assertThat(Outcome.ofSuccess(command, "--help").out()).contains("Usage: weft " + command, "--stacktrace");
        assertThat(Outcome.ofSuccess(command, "--version").out()).startsWith("weft ");
    }

    @Test
    void wrongUsageExitsWithTwo() {
        Outcome.of().assertRefused("explain", "weft --help");
        Outcome.of("rnu").assertRefused("rnu");
        Outcome.of("run").assertRefused("GRAPH", "weft run --help");
        Outcome.of("run", "a.weft", "--colour").assertRefused("--colour");
        Outcome.of("info", "absent.onnx").assertRefused("absent.onnx");
        Outcome.of("info", "model.pt").assertRefused(".weft or .onnx");
        Outcome.of("sample").assertRefused("embed", "black-scholes");
        Outcome.of("sample", "nothing").assertRefused("nothing", "embed");
        Outcome.of("sample", "embed", "--model", folder, "hello").assertRefused("config.json", "hf download");
        Outcome.of("sample", "embed", "hello").assertRefused("all-MiniLM-L6-v2");
    }

    @Test
    void aStackTraceComesOnlyOnRequest() {
        assertThat(Outcome.of("info", "absent.weft", "--stacktrace").err()).contains("\tat dev.weft.");
        assertThat(Outcome.of("--stacktrace", "info", "absent.weft").err()).contains("\tat dev.weft.");
    }

    @Test
    void infoListsInputsAndOutputs() throws IOException {
        Path graph = Fixtures.scaleRows(folder);
        assertThat(Outcome.ofSuccess("info", graph).out().lines())
                .containsExactly("input   x  f32[batch, 3]", "input   n  i32[batch]", "output  y  f32[batch, 3]");
        assertThat(Outcome.ofSuccess("info", graph, "--json").json())
                .containsEntry("/inputs/1/name", "n")
                .containsEntry("/inputs/1/dtype", "i32")
                .containsEntry("/outputs/0/shape/0", "batch")
                .containsEntry("/outputs/0/shape/1", "3");
    }

    @Test
    void anOnnxModelIsChangedAsItIsLoaded() throws IOException {
        Path converted = folder.resolve("inner.weft");
        Outcome.ofSuccess("convert", Fixtures.halfModel(), converted, "--select", "product");
        assertThat(Outcome.ofSuccess("info", converted).out()).contains("output  product");
        Outcome.of("info", converted, "--select", "x").assertRefused(".onnx", "weft convert");
        Outcome.of("info", Fixtures.halfModel(), "--set-dim", "n=1.5").assertRefused("'1.5'");

        Path bert = Fixtures.bertModel();
        assertThat(Outcome.ofSuccess("info", bert, "--set-dim", "batch=3", "length=words")
                        .out())
                .contains("i64[3, words]");
    }

    @Test
    void benchGivesItsFiguresAndAProfile() throws IOException {
        Map<String, String> json = Outcome.ofSuccess(
                        "bench",
                        Fixtures.scaleRows(folder),
                        "--random-inputs",
                        "--dim",
                        "batch=64",
                        "--json",
                        "--profile")
                .json();
        for (String key : List.of(
                "/compile_ms",
                "/first_run_ms",
                "/next_runs_ms/3",
                "/full_speed_after_ms",
                "/median_ms",
                "/kernels/0/gb_per_s",
                "/kernels/0/gflop_per_s")) {
            assertThat(Double.parseDouble(json.get(key))).as(key).isPositive();
        }
        assertThat(Long.parseLong(json.get("/allocated_bytes_per_run"))).isBetween(0L, 65_536L);
    }

    @Test
    void aConvertedModelGivesTheSameOutputs() throws IOException {
        Path model = Fixtures.onnxCase("right").resolve("model.onnx");
        Path converted = folder.resolve("model.weft");
        Outcome.ofSuccess("convert", model, converted);
        assertThat(Outcome.ofSuccess("run", converted, "--random-inputs"))
                .isEqualTo(Outcome.of("run", model, "--random-inputs"));
        Path exported = folder.resolve("exported.onnx");
        Outcome.ofSuccess("convert", converted, exported);
        Outcome.ofSuccess("convert", converted, exported);
        Path original = Files.copy(model, folder.resolve("original.onnx"));
        Outcome.of("convert", converted, original).assertRefused("a model that Weft did not write");
        assertThat(original).hasSameBinaryContentAs(model);
        assertThat(Outcome.ofSuccess("run", exported, "--random-inputs"))
                .isEqualTo(Outcome.of("run", model, "--random-inputs"));
        Outcome.of("convert", converted, folder.resolve("model.bin")).assertRefused("must end in .weft or .onnx");
    }

    @Test
    void checkCountsTheCases() {
        Path right = Fixtures.onnxCase("right");
        Path wrong = Fixtures.onnxCase("wrong");
        Path unknown = Fixtures.onnxCase("unknown");

        assertThat(Outcome.ofSuccess("check", right).out().lines())
                .containsExactly("PASS right", "1 passed, 0 failed, 0 unsupported");
        Outcome.ofSuccess("check", wrong, "--rtol", 0.1);
        Outcome.ofSuccess("check", wrong, "--atol", 0.2);
        assertThat(Outcome.of("check", unknown).exitCode()).isOne();
        Outcome all = Outcome.of("check", right.getParent());
        assertThat(all.exitCode()).isOne();
        assertThat(all.out()).contains("FAIL wrong: ", "UNSUPPORTED unknown: ", "Frobnicate");
        assertThat(all.out().lines()).last().isEqualTo("1 passed, 1 failed, 1 unsupported");
        Outcome.of("check", folder.resolve("absent")).assertRefused("absent");
    }
}
