package dev.weft.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import dev.weft.ScanStep;
import dev.weft.Tensor;
import dev.weft.array.BlockFormat;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.array.QuantisedArray;
import dev.weft.io.WeftFile;
import dev.weft.onnx.Onnx;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExplainCommandTest {
    private static final String HOSTILE = "=</script><b onx='1'>\"*/\\u000a%s";

    @TempDir
    private Path folder;

    private Path graph;

    @BeforeEach
    void saveSixLayers() throws IOException {
        graph = Fixtures.save(folder.resolve("a<i>.weft"), g -> {
            Tensor x = g.input(HOSTILE, DType.F32, Shape.of(Dim.dynamic(HOSTILE + "rows"), Dim.of(32)));
            for (int layer = 0; layer < 6; layer++) {
                x = x.matmul(g.input("w" + layer, DType.F32, 32, 32)).tanh();
            }
            g.output(HOSTILE + "2", x);
        });
    }

    @Test
    void jsonHasAnEntryAndACostForEachLaunch() throws IOException {
        Map<String, String> json = Outcome.ofSuccess("explain", graph, "--json", "--dim", HOSTILE + "rows=10")
                .json();
        assertThat(json)
                .containsEntry("/distinct_kernels", "1")
                .containsEntry("/kernels/5/kind", "contraction")
                .containsEntry("/kernels/5/after/0", "5")
                .containsEntry("/kernels/5/flops", String.valueOf(2 * 10 * 32 * 32 + 10 * 32))
                .containsEntry("/kernels/5/bytes", String.valueOf(4 * (10 * 32 + 32 * 32 + 10 * 32)))
                .containsEntry("/kernels/5/writes/0/name", HOSTILE + "2")
                .containsKey("/kernels/0/writes/0/not_fused_because")
                .doesNotContainKey("/kernels/6/name");
        assertThat(Outcome.ofSuccess("explain", graph).out()).contains("contract tanh", "6 launches of 1 kernel");
    }

    @Test
    void aLoopIsListedOnceAndCostsAllItsRounds() throws IOException {
        Path scan = Fixtures.save(folder.resolve("scan.weft"), g -> {
            Tensor rows = g.input("xs", DType.F32, 50, 8).exp();
            Tensor last = g.scan(g.input("h", DType.F32, 8), rows, (h, x) -> new ScanStep<>(h.mul(x), List.of()))
                    .carried();
            g.output("y", last);
        });
        assertThat(Outcome.ofSuccess("explain", scan, "--json").json())
                .containsEntry("/kernels/1/within/0", "loop x50")
                .containsEntry("/kernels/1/after/0", "1")
                .containsEntry("/kernels/1/writes/0/name", "y")
                .containsEntry("/flops", String.valueOf(50 * 8 + 50 * 8))
                .doesNotContainKey("/kernels/2/name");
        Outcome.ofSuccess("explain", scan, "--html", folder.resolve("scan.html"));
        assertThat(Files.readString(folder.resolve("scan.html"))).contains("within: loop x50");
        assertThat(Outcome.ofSuccess("explain", scan).out()).contains("loop x50: mul");
    }

    @Test
    void aGatherCostsOnlyTheRowsThatItReads() throws IOException {
        Path lookup = Fixtures.save(
                folder.resolve("lookup.weft"),
                g -> g.output("y", g.input("table", DType.F32, 1000, 8).gather(0, g.input("ids", DType.I32, 5))));
        assertThat(Outcome.ofSuccess("explain", lookup, "--json").json())
                .containsEntry("/bytes", String.valueOf(4 * (5 + 2 * 5 * 8)));
    }

    @Test
    void aQuantisedWeightIsNamedAndCostsItsBlocks() throws IOException {
        QuantisedArray weight = QuantisedArray.quantise(BlockFormat.Q4_K, NdArray.zeros(DType.F32, 40, 256));
        Path layer = Fixtures.save(
                folder.resolve("layer.weft"),
                g -> g.output(
                        "y",
                        g.input("x", DType.F32, 1, 256)
                                .matmul(g.constant(weight).transpose())));

        assertThat(Outcome.ofSuccess("explain", layer, "--json").json())
                .containsEntry("/bytes", String.valueOf(4 * 256 + 40 * 144 + 4 * 40))
                .containsEntry("/kernels/0/reads/1/format", "Q4_K");
    }

    @Test
    void attentionCostsItsTwoProducts() throws IOException {
        Path attention = Fixtures.save(folder.resolve("attention.weft"), g -> {
            Tensor scores = g.input("q", DType.F32, 2, 64, 32).matmul(g.input("k", DType.F32, 2, 32, 48));
            g.output("y", scores.softmax(-1).matmul(g.input("v", DType.F32, 2, 48, 16)));
        });
        assertThat(Outcome.ofSuccess("explain", attention, "--json").json())
                .containsEntry("/kernels/0/kind", "attention")
                .containsEntry("/flops", String.valueOf(2 * 2 * 64 * 48 * (32 + 16)));
    }

    @Test
    void namesAReluAndJoinsLikeNeighbours() throws IOException {
        Path chain = Fixtures.save(
                folder.resolve("chain.weft"),
                g -> g.output("y", g.input("x", DType.F32, 9).relu().tanh().tanh()));
        assertThat(Outcome.ofSuccess("explain", chain).out()).contains("relu tanh×2", "3 operations");
    }

    @ParameterizedTest
    @CsvSource({"cpu,.java", "cuda,.cu"})
    void writesEachDistinctKernelOnce(String device, String extension) throws IOException {
        Path sources = folder.resolve("new/sources");
        Outcome.ofSuccess("explain", graph, "--device", device, "--source-dir", sources);
        try (Stream<Path> files = Files.list(sources)) {
            assertThat(files).singleElement().satisfies(file -> {
                assertThat(file.toString()).endsWith(extension);
                assertThat(file).content().contains("float").doesNotContain("script");
            });
        }
    }

    @Test
    void anImportedHalfModelMultipliesOnTensorCoresAlsoOnceSaved() throws IOException {
        Path model = Fixtures.halfModel();
        Path saved = folder.resolve("halves.weft");
        WeftFile.write(saved, Onnx.load(model));
        for (Path file : List.of(model, saved)) {
            Path sources = folder.resolve("sources of " + file.getFileName());
            Outcome.ofSuccess("explain", file, "--device", "cuda", "--source-dir", sources);
            try (Stream<Path> files = Files.list(sources)) {
                assertThat(files.filter(source -> contentOf(source.toFile()).contains("mma.sync"))
                                .count())
                        .as("the product, the convolution and the attention")
                        .isEqualTo(3);
            }
        }
    }

    @Test
    void namesReachNeitherTheKernelsNorATable() throws IOException {
        Path table = folder.resolve("y.csv");
        Outcome.ofSuccess("run", graph, "--random-inputs", "--output", table);
        assertThat(Files.readString(table)).matches("[-\\d.,eE\\s]+");
    }

    @Test
    void thePageDoesNotReplaceAGraph() {
        Outcome.of("explain", graph, "--html", graph).assertRefused("a graph's name");
        Outcome.ofSuccess("info", graph);
    }

    @Test
    void thePageFoldsLayersAndKeepsNamesAsText() {
        Path page = folder.resolve("page.html");
        Outcome.ofSuccess("explain", graph, "--html", page);
        assertThat(page)
                .content(StandardCharsets.UTF_8)
                .containsOnlyOnce("<section id='launch-")
                .contains("6 times: launches 1 to 6", "is stored because", "&lt;/script&gt;", "a&lt;i&gt;.weft")
                .doesNotContain("</script", "<b ", "<i>", "://", "src=");
    }
}
