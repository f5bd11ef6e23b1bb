package dev.weft.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.io.ArrayFiles;
import dev.weft.io.Npy;
import dev.weft.shape.Dim;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunCommandTest {
    private static final NdArray X = NdArray.of(new float[] {1, 2, 3, 4, 5, 6.5f}, 2, 3);
    private static final NdArray N = NdArray.of(new int[] {2, -1}, 2);
    private static final NdArray Y = NdArray.of(new float[] {2, 4, 6, -4, -5, -6.5f}, 2, 3);

    @TempDir
    private Path folder;

    private Path graph;

    @BeforeEach
    void saveGraph() throws IOException {
        graph = Fixtures.scaleRows(folder);
    }

    @Test
    void printsAsNumPyDoes() throws IOException {
        Outcome outcome = Outcome.ofSuccess("run", "--input", input("x", X), input("n", N), graph, "--threads", 1);
        assertThat(outcome.out().lines()).containsExactly("y: f32[2, 3]", "[[ 2.   4.   6. ]", " [-4.  -5.  -6.5]]");
        assertThat(outcome.err()).isEmpty();
    }

    @Test
    void checksForInfinitiesOnRequest() throws IOException {
        NdArray large = NdArray.of(new float[] {3e38f, 0, 0, 0, 0, 0}, 2, 3);
        Outcome outcome = Outcome.of("run", graph, "--check-finite", "--input", input("x", large), input("n", N));
        assertThat(outcome.err()).contains("mul: the result", "has +infinity");
        assertThat(outcome.out()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"npy", "npz", "safetensors", "csv", "tsv"})
    void writesEachFormat(String extension) throws IOException {
        Path archive = folder.resolve("inputs.npz");
        ArrayFiles.write(archive, Map.of("x", X, "n", N));
        Path output = folder.resolve("y." + extension);
        assertThat(Outcome.ofSuccess("run", graph, "--inputs", archive, "--output", output)
                        .out())
                .isEmpty();
        NdArray written = ArrayFiles.read(output).get("y");
        assertThat(written.shape()).containsExactly(2, 3);
        assertThat(written.toFloatArray()).containsExactly(Y.toFloatArray());
    }

    @Test
    void convertsNumPysDefaultTypesAndSaysSo() throws IOException {
        Path output = folder.resolve("y.npy");
        Outcome outcome = Outcome.ofSuccess(
                "run",
                graph,
                "--output",
                output,
                "--input",
                input("x", NdArray.of(X.toDoubleArray(), 2, 3)),
                "--input",
                input("n", NdArray.of(N.toLongArray(), 2)));
        assertThat(outcome.err()).contains("'x' from f64 to f32", "'n' from i64 to i32");
        assertThat(Npy.read(output)).isEqualTo(Y);
    }

    @Test
    void aSingleInputReplacesThatOfAnArchive() throws IOException {
        Path archive = folder.resolve("inputs.npz");
        ArrayFiles.write(archive, Map.of("x", X, "n", NdArray.of(new int[2], 2)));
        Path table = Files.writeString(folder.resolve("a=b.csv"), "n\n2\n-1\n");
        Outcome.ofSuccess(
                "run", graph, "--inputs", archive, "--input", "n=" + table, "--output", folder.resolve("y.npy"));
        assertThat(Npy.read(folder.resolve("y.npy"))).isEqualTo(Y);
    }

    @Test
    void randomInputsFollowTheSeedAndTheSizes() throws IOException {
        assertThat(Outcome.ofSuccess("run", graph, "--random-inputs").err()).contains("'batch' as 1");
        Outcome seeded = Outcome.ofSuccess("run", graph, "--random-inputs", "--dim", "batch=9", "--seed", 1);
        assertThat(seeded.out()).startsWith("y: f32[9, 3]");
        assertThat(Outcome.of("run", graph, "--random-inputs", "--dim", "batch=9", "--seed", 1))
                .isEqualTo(seeded);
        assertThat(Outcome.of("run", graph, "--random-inputs", "--dim", "batch=9", "--seed", 2))
                .isNotEqualTo(seeded);

        Outcome partly = Outcome.ofSuccess("run", graph, "--random-inputs", "--input", input("x", X));
        assertThat(partly.out()).startsWith("y: f32[2, 3]");
        assertThat(partly.err()).isEmpty();
        assertThat(RandomInput.of("n", DType.I64, new long[] {100}, 0).toLongArray())
                .containsOnly(0, 1);
    }

    @Test
    void bindsADimensionThatNoInputCarries() throws IOException {
        Path range = Fixtures.save(folder.resolve("range.weft"), g -> g.output("r", g.arange(Dim.dynamic("n"))));
        assertThat(Outcome.ofSuccess("run", range, "--dim", "n=4").out()).contains("[0 1 2 3]");
        Outcome.of("run", range).assertRefused("--dim n=N");
    }

    @Test
    void refusesAMissingOrMisnamedInput() throws IOException {
        refused(graph, "--input", input("x", X)).assertRefused("missing input 'n'", "--random-inputs");
        refused(graph, "--input", input("x", X), input("m", N)).assertRefused("unknown input 'm'", "'n'");
        refused(graph, "--input", input("x", X), "n=" + folder.resolve("absent.npy"))
                .assertRefused("absent.npy");
        refused(graph, "--input", input("x", X), input("x", X)).assertRefused("'x' is given twice");
        refused(graph, "--input", "x.npy").assertRefused("NAME=");
    }

    @Test
    void refusesAMisshapenInput() throws IOException {
        refused(graph, "--input", input("x", X.reshape(3, 2)), input("n", N))
                .assertRefused("'x'", "[3, 2]", "[batch, 3]");
        refused(graph, "--input", input("x", X.reshape(6)), input("n", N)).assertRefused("'x'", "[6]", "[batch, 3]");
        refused(graph, "--input", input("x", X), input("n", NdArray.of(new int[5], 5)))
                .assertRefused("batch", "5", "2");
        refused(graph, "--input", input("x", X), input("n", N), "--dim", "batch=7")
                .assertRefused("batch is 7");
    }

    @Test
    void refusesAMistypedInput() throws IOException {
        refused(graph, "--input", input("x", X), input("n", NdArray.of(new float[2], 2)))
                .assertRefused("'n'", "i32", "f32");
        refused(graph, "--input", input("x", X), input("n", NdArray.of(new long[] {1, 1L << 40}, 2)))
                .assertRefused("'n'", "1099511627776");
    }

    @Test
    void refusesATruncatedFile() throws IOException {
        String x = input("x", X);
        refused(graph, "--random-inputs", "--input", "x=" + truncate(Path.of(x.substring(2))))
                .assertRefused(x.substring(2));
        refused(truncate(graph), "--random-inputs").assertRefused("scale.weft");
        Path model = Files.copy(Fixtures.onnxCase("right").resolve("model.onnx"), folder.resolve("model.onnx"));
        refused(truncate(model), "--random-inputs").assertRefused("model.onnx");
    }

    @Test
    void refusesAnUnsupportedOperator() throws IOException {
        Path model = Fixtures.onnxCase("unknown").resolve("model.onnx");
        refused(model, "--random-inputs").assertRefused("Frobnicate");
        Outcome.of("convert", model, folder.resolve("out.weft")).assertRefused("Frobnicate");
        assertThat(folder.resolve("out.weft")).doesNotExist();
    }

    @Test
    void refusesWrongSizesDevicesAndOutputs() throws IOException {
        refused(graph, "--random-inputs", "--dim", "bach=2").assertRefused("'bach'", "batch");
        refused(graph, "--random-inputs", "--dim", "batch=-1").assertRefused("'-1'");
        refused(graph, "--random-inputs", "--dim", "batch=99999999999").assertRefused("'x'", "GB of memory");
        refused(graph, "--random-inputs", "--device", "tpu").assertRefused("tpu");
        refused(graph, "--random-inputs", "--threads", 0).assertRefused("threads");
        Outcome.of("run", graph, "--random-inputs", "--output", folder.resolve("y.txt"))
                .assertRefused(".npz");
        Outcome.of("run", graph, "--random-inputs", "--output", folder.resolve("no/y.npy"))
                .assertRefused("does not exist");
        Path two = Fixtures.save(
                folder.resolve("two.weft"), g -> List.of("a", "b").forEach(name -> g.output(name, g.arange(2))));
        Outcome.of("run", two, "--output", folder.resolve("y.npy")).assertRefused(".npz");
    }

    @Test
    void aFailureDuringTheRunKeepsTheOldOutput() throws IOException {
        Path lookup = Fixtures.save(
                folder.resolve("lookup.weft"), g -> g.output("y", g.constant(X).gather(0, g.input("i", DType.I32, 2))));
        Path output = Files.writeString(folder.resolve("y.npy"), "old");
        Outcome.of("run", lookup, "--input", input("i", NdArray.of(new int[] {0, 17}, 2)), "--output", output)
                .assertRefused("17");
        assertThat(output).hasContent("old");
    }

    @Test
    void theShippedGraphIsWhatItsSampleMakes() {
        Path samples = Path.of(System.getProperty("weft.root"), "samples");
        String input = "x=" + samples.resolve("mlp-input.csv");
        Outcome.ofSuccess("sample", "save-graph", folder.resolve("mlp.weft"));
        assertThat(Outcome.ofSuccess("run", samples.resolve("mlp.weft"), "--input", input)
                        .out())
                .startsWith("probabilities: f32[2, 3]")
                .isEqualTo(Outcome.ofSuccess("run", folder.resolve("mlp.weft"), "--input", input)
                        .out());
    }

    /** Runs with an output file, and checks that nothing appeared. */
    private Outcome refused(Object... args) throws IOException {
        Path results = Files.createDirectories(folder.resolve("results"));
        Outcome outcome =
                Outcome.of(Stream.concat(Stream.of("run", "--output", results.resolve("y.npz")), Stream.of(args))
                        .toArray());
        assertThat(results).isEmptyDirectory();
        return outcome;
    }

    private String input(String name, NdArray array) throws IOException {
        Path file = Files.createTempFile(folder, name, ".npy");
        Npy.write(file, array);
        return name + "=" + file;
    }

    private static Path truncate(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        return Files.write(file, Arrays.copyOf(bytes, bytes.length - 9));
    }
}
