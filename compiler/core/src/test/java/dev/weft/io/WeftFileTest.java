package dev.weft.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Recomputation;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.RoutineKind;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.reference.Interpreter;
import dev.weft.internal.size.Size;
import dev.weft.internal.state.StateCell;
import dev.weft.optim.Sgd;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class WeftFileTest {
    @TempDir
    Path folder;

    @Test
    void theFixturesUseEveryPrimitive() {
        assertThat(Kind.values())
                .allMatch(kind -> Stream.of(EveryPrimitive.graph(), EveryControl.graph(), (IrGraph)
                                recomputingStep().source())
                        .anyMatch(graph -> graph.anyNode(node -> node.kind() == kind)));
    }

    @Test
    void aSavedTrainingStepKeepsItsBarriersAndItsGuard() throws IOException {
        Graph step = recomputingStep();
        Graph loaded = reload(step);
        assertThat(loaded).hasToString(step.toString());
        assertThatThrownBy(() -> Interpreter.run((IrGraph) loaded.source(), Map.of("x", NdArray.scalar(Float.NaN))))
                .hasMessageContaining("the gradient of 'weight'");
    }

    private static Graph recomputingStep() {
        State<Tensor> weight = State.of("weight", NdArray.scalar(1f));
        Graph g = new Graph();
        Tensor x = g.input("x", DType.F32, new long[0]);
        new Sgd(0.1)
                .build(Map.of("weight", weight))
                .minimize(Recomputation.of(g, () -> x.mul(g.read(weight)).sin()));
        return g;
    }

    @Test
    void aFileWithBranchesAndLoopsStillMeansTheSameGraph() throws IOException {
        Graph loaded = WeftFile.read(Fixtures.stream("control.weft"));
        assertThat(Interpreter.run((IrGraph) loaded.source(), EveryControl.inputs()))
                .containsEntry("pieces", NdArray.of(new float[] {0.5f, -2, 0.5f, -2, -5, -1, 3}, 7))
                .containsExactlyEntriesOf(Interpreter.run(EveryControl.graph(), EveryControl.inputs()));
        assertThat(reload(loaded)).hasToString(loaded.toString());
    }

    static Stream<Arguments> editsOfBodies() {
        return Stream.of(
                Arguments.of("\"carried\": 3", "\"carried\": 9", "wrong number of operands or results"),
                Arguments.of("\"limit\": \"n\"", "\"limit\": 7", "needs 7 rows"),
                Arguments.of("\"shape\": [\"n\"]", "\"shape\": [\"count#1\"]", "needs n rows"),
                Arguments.of("\"n\"", "\"count#1\"", "'count#1' is used where it is not known"),
                Arguments.of("\"bodies\": [", "\"bodies\": [], \"old\": [", "has 0 bodies"));
    }

    @ParameterizedTest
    @MethodSource("editsOfBodies")
    void refusesAnEditedBodyByName(String before, String after, String message) throws IOException {
        assertRefusesEdited("control.weft", before, after, message);
    }

    @Test
    void aFileOfVersionOneStillMeansTheSameGraph() throws IOException {
        IrGraph original = EveryPrimitive.graph();
        for (Graph loaded : List.of(
                WeftFile.read(Fixtures.copy("version1.weft", folder)),
                WeftFile.read(Fixtures.stream("version1.weft")))) {
            IrGraph graph = (IrGraph) loaded.source();
            assertThat(Interpreter.run(graph, EveryPrimitive.inputs()))
                    .containsExactlyEntriesOf(Interpreter.run(original, EveryPrimitive.inputs()));
            assertThat(graph.inputs().stream().map(Node::op))
                    .isEqualTo(original.inputs().stream().map(Node::op).toList());
            assertThat(graph.guards()).contains(original.guards().get(0));
            assertThat(graph.checks().stream().map(check -> check.rule().operation()))
                    .containsExactly("gather");
            assertThat(graph.assignments().keySet().stream().map(StateVariable::name))
                    .containsExactly("total", "rows");
        }
    }

    @Test
    void aSavedLossStillRefusesANegativeLabel() throws IOException {
        Graph g = new Graph();
        g.output("loss", Losses.crossEntropy(g.input("x", DType.F32, 1, 8), g.input("label", DType.I64, 1)));
        IrGraph loaded =
                (IrGraph) WeftFile.read(new ByteArrayInputStream(bytes(g))).source();
        Map<String, NdArray> inputs =
                Map.of("x", NdArray.zeros(DType.F32, 1, 8), "label", NdArray.of(new long[] {-6}, 1));
        assertThatThrownBy(() -> Interpreter.run(loaded, inputs)).hasMessageContaining("index -6 is out of range");
    }

    @Test
    void oneGraphAlwaysGivesTheSameBytes() throws IOException {
        byte[] first = bytes(Graph.of(EveryPrimitive.graph()));
        assertThat(bytes(Graph.of(EveryPrimitive.graph()))).isEqualTo(first);
        assertThat(bytes(WeftFile.read(new ByteArrayInputStream(first)))).isEqualTo(first);
    }

    @Test
    void theNamesOfFunctionsCombinersAndRoutinesArePartOfTheFormat() {
        String functions =
                "neg abs sqrt floor ceil round exp expm1 log log1p sin cos tan asin acos atan sinh cosh tanh "
                        + "asinh acosh atanh erf sigmoid pow add sub mul div floor_div mod fmod max min not and or xor "
                        + "shift_left shift_right eq ne lt le where real imag complex";
        assertThat(Stream.of(Fn.values()).map(Fn::name))
                .contains(functions.toUpperCase(Locale.ROOT).split(" "));
        assertThat(Stream.of(Combiner.values()).map(Combiner::name))
                .contains("SUM", "PRODUCT", "MAX", "MIN", "REPLACE");
        assertThat(Stream.of(RoutineKind.values()).map(RoutineKind::name))
                .contains("SORT", "SEARCH", "COMPACT", "FOURIER", "REAL_FOURIER", "SUPPRESS");
    }

    @Test
    void savesTheCurrentValueOfState() throws IOException {
        IrGraph graph = EveryPrimitive.graph();
        NdArray trained = NdArray.of(new float[] {9, 8, 7, 6}, 4);
        ((StateCell) graph.assignments().keySet().iterator().next()).set(trained);
        IrGraph loaded = (IrGraph) reload(Graph.of(graph)).source();
        assertThat(loaded.assignments().keySet().iterator().next().snapshot()).isEqualTo(trained);
    }

    @Test
    void namesStayText() throws IOException {
        GraphBuilder builder = new GraphBuilder();
        Map<String, Node> outputs = new LinkedHashMap<>();
        Fixtures.HOSTILE_NAMES.stream()
                .filter(name -> !name.isEmpty())
                .forEach(name -> outputs.put(name, builder.input(name, DType.F32, List.of(Size.symbol(name)))));
        Graph graph = Graph.of(builder.build(outputs, Map.of()));
        assertThat(reload(graph)).hasToString(graph.toString());
    }

    @Test
    void aLongChainNeedsNoDeepStack() throws IOException {
        GraphBuilder builder = new GraphBuilder();
        Node y = builder.input("x", DType.F32, List.of());
        for (int i = 0; i < 30_000; i++) {
            y = builder.map(Fn.NEG, y);
        }
        Graph loaded = reload(Graph.of(builder.build(Map.of("y", y), Map.of())));
        assertThat(((IrGraph) loaded.source()).nodes()).hasSize(30_001);
    }

    static Stream<Arguments> edits() {
        return Stream.of(
                Arguments.of(
                        "\"version\": 1",
                        "\"version\": 3",
                        "version 3, and this Weft reads up to version 2. Use a newer Weft."),
                Arguments.of("\"tanh\"", "\"gamma\"", "'fn' has the unsupported value 'gamma'"),
                Arguments.of("\"operands\": [0]", "\"operands\": [999]", "999, which is no earlier node"),
                Arguments.of("\"weights\": \"constant", "\"weights\": \"other", "the weights have no"),
                Arguments.of("\"axes\": [1, 0]", "\"axes\": [1, 1]", "needs each axis once"),
                Arguments.of(
                        "\"nodes\"",
                        "\"template_format\": \"onnx\", \"template\": {}, \"nodes\"",
                        "Put weft-onnx on the class path"),
                Arguments.of("\"nodes\": [", "\"nodes\": " + "[".repeat(5000), "not valid JSON"));
    }

    @ParameterizedTest
    @MethodSource("edits")
    void refusesAnEditedGraphByName(String before, String after, String message) throws IOException {
        assertRefusesEdited("version1.weft", before, after, message);
    }

    private void assertRefusesEdited(String fixture, String before, String after, String message) throws IOException {
        Map<String, byte[]> entries = Fixtures.unzip(Fixtures.bytes(fixture));
        entries.compute(
                "graph.json",
                (name, json) -> new String(json, StandardCharsets.UTF_8)
                        .replace(before, after)
                        .getBytes(StandardCharsets.UTF_8));
        Path path = Files.write(folder.resolve("edited.weft"), Fixtures.zip(entries));
        assertThatThrownBy(() -> WeftFile.read(path))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("edited.weft", message);
    }

    @Test
    void refusesATruncatedFileAndAnotherKindOfZip() throws IOException {
        byte[] whole = Fixtures.bytes("version1.weft");
        Path path = Files.write(folder.resolve("cut.weft"), Arrays.copyOf(whole, whole.length / 2));
        assertThatThrownBy(() -> WeftFile.read(path)).hasMessageContaining("truncated");
        assertThatThrownBy(() -> WeftFile.read(Fixtures.stream("stored.npz"))).hasMessageContaining("not a .weft file");
    }

    @Test
    void refusesAStreamThatEndsBeforeItsEntriesDo() throws IOException {
        byte[] whole = Fixtures.bytes("version1.weft");
        int directory = new String(whole, StandardCharsets.ISO_8859_1).indexOf("PK\1\2");
        for (int length = directory - 1; length >= 0; length -= 97) {
            ByteArrayInputStream cut = new ByteArrayInputStream(whole, 0, length);
            assertThatThrownBy(() -> WeftFile.read(cut)).hasMessageContaining("truncated");
        }
    }

    private static Graph reload(Graph graph) throws IOException {
        return WeftFile.read(new ByteArrayInputStream(bytes(graph)));
    }

    private static byte[] bytes(Graph graph) throws IOException {
        return Fixtures.written(out -> WeftFile.write(out, graph));
    }
}
