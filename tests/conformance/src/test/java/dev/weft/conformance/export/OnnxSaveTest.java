package dev.weft.conformance.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.onnxruntime.OrtException;
import dev.weft.Graph;
import dev.weft.PoolOptions;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.BlockFormat;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.array.QuantisedArray;
import dev.weft.conformance.random.Values;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.graph.HostStep;
import dev.weft.internal.graph.HostedGraph;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.reference.Interpreter;
import dev.weft.onnx.Onnx;
import dev.weft.onnx.internal.export.Exporter;
import dev.weft.onnx.internal.write.ModelWriter;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OnnxSaveTest {
    private final SplittableRandom random = new SplittableRandom(1);
    private final Graph graph = new Graph();

    @TempDir
    Path folder;

    @Test
    void aNetworkKeepsItsNamesAndItsOperators() throws Exception {
        Tensor image = graph.input(
                "image", DType.F32, Shape.of(List.of(Dim.dynamic("batch"), Dim.of(3), Dim.of(8), Dim.of(8))));
        Tensor filters = graph.read(State.of("stem.weight", draw(4, 3, 3, 3)));
        Tensor pooled =
                image.conv(filters).relu().maxPool(PoolOptions.window(2, 2)).reshape(-1, 36);
        graph.output("scores", pooled.matmul(graph.constant(draw(36, 5))).gelu().softmax(1));

        Path file = assertAgrees(Map.of("image", draw(2, 3, 8, 8)));
        assertThat(Files.readString(file, StandardCharsets.ISO_8859_1))
                .contains("stem.weight", "batch", "Conv", "Relu", "MaxPool", "MatMul", "Gelu", "Softmax")
                .doesNotContain("Gather", "ReduceMax", "Erf");
    }

    @Test
    void blockQuantisedWeightsKeepTheirValuesAndStayNarrow() throws Exception {
        Tensor x = graph.input("x", DType.F32, 2, 256);
        for (BlockFormat format : BlockFormat.values()) {
            graph.output(
                    format.name(),
                    graph.constant(QuantisedArray.quantise(format, draw(32, 256)))
                            .slice(0, 0, 2)
                            .add(x));
        }
        Path file = assertAgrees(Map.of("x", draw(2, 256)));
        assertThat(Files.size(file)).isLessThan(BlockFormat.values().length * 32L * 256 * 9 / 8);
    }

    @Test
    void theWeightsOfALargeModelGoBesideIt() throws Exception {
        graph.output(
                "y",
                graph.input("x", DType.F32, 1, 50)
                        .matmul(graph.constant(draw(50, 30)))
                        .matmul(graph.constant(draw(30, 20))));
        Path file = folder.resolve("large.onnx");
        assertThat(ModelWriter.write(file, Exporter.export(graph.source()), 2000))
                .containsExactly(file, folder.resolve("large.onnx.data"));
        Map<String, NdArray> inputs = Map.of("x", draw(1, 50));
        assertAgrees(file, inputs);
        assertThat(Interpreter.run((IrGraph) Onnx.load(file).source().numeric(), inputs))
                .isEqualTo(reference(inputs));
    }

    @Test
    void whatHasNoFormIsNamedAndNothingIsWritten() throws Exception {
        State<Tensor> count = State.of("count", draw(2));
        graph.assign(count, graph.read(count).add(1));
        graph.output("y", graph.uniform(DType.F32, 2).bitcast(DType.I32));
        Path file = Files.writeString(folder.resolve("old.onnx"), "old");
        assertThatThrownBy(() -> Onnx.save(file, graph))
                .isInstanceOf(UnsupportedModelException.class)
                .hasMessageContainingAll("state 'count'", "random numbers", "bitcast from f32 to i32");
        assertThat(file).hasContent("old");
    }

    @Test
    void anOutputCannotTakeTheNameOfAnInput() {
        graph.output("x", graph.input("x", DType.F32, 2).neg());
        assertThatThrownBy(() -> Onnx.save(folder.resolve("m.onnx"), graph))
                .hasMessageContaining("'x' names two values");
    }

    @Test
    void aRunThatBreaksAGuardFails() throws Exception {
        Tensor a = graph.input("a", DType.F32, Shape.of(List.of(Dim.dynamic("n"))));
        graph.output("y", a.add(graph.input("b", DType.F32, Shape.of(List.of(Dim.dynamic("m"))))));
        Path file = assertAgrees(Map.of("a", draw(3), "b", draw(3)));
        try (OrtModel model = new OrtModel(file, true)) {
            assertThatThrownBy(() -> model.run(Map.of("a", draw(3), "b", draw(1))))
                    .hasMessageContaining("needs");
        }
    }

    @Test
    void textIsCodedAndDecoded() throws Exception {
        Shape rows = Shape.of(List.of(Dim.dynamic("n")));
        Tensor first = graph.input("first", DType.I64, rows);
        graph.input("second", DType.I64, rows);
        Tensor joined = graph.input("joined", DType.I64, rows);
        graph.output("y", Tensor.where(joined.eq(1), first, joined));
        HostStep join = new HostStep(
                "join",
                HostStep.Operation.JOIN,
                Map.of(),
                Optional.empty(),
                List.of("first", "second"),
                List.of("joined"));
        Graph hosted = Graph.of(new HostedGraph(
                graph.source(),
                List.of(join),
                List.of("x", "ab"),
                Map.of("first", "", "second", ""),
                Set.of("y"),
                Map.of(),
                Map.of(),
                false));
        Map<String, NdArray> inputs = Map.of(
                "first", NdArray.of(new String[] {"a", "c"}, 2), "second", NdArray.of(new String[] {"b", "d"}, 2));
        try (OrtModel model =
                new OrtModel(Onnx.save(folder.resolve("text.onnx"), hosted).get(0), true)) {
            assertThat(model.run(inputs).get("y").toStringArray()).containsExactly("a", "cd");
        }
    }

    private NdArray draw(long... shape) {
        return Values.SMALL.draw(random, DType.F32, shape);
    }

    private Map<String, NdArray> reference(Map<String, NdArray> inputs) {
        return Interpreter.run((IrGraph) graph.source(), inputs);
    }

    private Path assertAgrees(Map<String, NdArray> inputs) throws Exception {
        Path file = Onnx.save(folder.resolve("model.onnx"), graph).get(0);
        assertAgrees(file, inputs);
        return file;
    }

    private void assertAgrees(Path file, Map<String, NdArray> inputs) throws OrtException {
        try (OrtModel model = new OrtModel(file, true)) {
            Map<String, NdArray> actual = model.run(inputs);
            reference(inputs)
                    .forEach((name, expected) -> assertThat(actual.get(name).toDoubleArray())
                            .as(name)
                            .containsExactly(expected.toDoubleArray(), Offset.offset(1e-4)));
        }
    }
}
