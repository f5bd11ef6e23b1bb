package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.graph.GraphTemplate;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Premises;
import dev.weft.internal.plan.Signature;
import dev.weft.internal.reference.Interpreter;
import dev.weft.io.WeftFile;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What surrounds the operators: dimensions, initialisers, functions, branches, and inputs that decide shapes. */
class ModelStructureTest {
    private static final NdArray SIX = NdArray.of(new float[] {1, 2, 3, 4, 5, 6}, 6);

    @Test
    void namesDimensionsThatHaveNoName() throws IOException {
        Graph graph = load(ModelText.model(13, "in x f32[?,x_dim0,-1,3]; y = Neg(x); out y"));
        assertThat(((IrGraph) graph.source()).inputs().get(0).type()).hasToString("f32[x_dim0_, x_dim0, x_dim2, 3]");
    }

    @Test
    void takesAnInitialiserThatIsAlsoAnInputForAConstant() throws IOException {
        Graph graph = load(ModelText.model(8, "in x f32[6]; in w f32[]; const w f32[] 2; y = Mul(x,w); out y"));
        assertThat(graph.inputs()).containsOnlyKeys("x");
        assertThat(run(graph, Map.of("x", SIX)).toFloatArray()).containsExactly(2, 4, 6, 8, 10, 12);
    }

    @Test
    void leavesNoShapeArithmeticInTheGraph() throws IOException {
        Graph graph = load(ModelText.model(13, """
                in x f32[n,m,6]; const zero i64[] 0; const axes i64[1] 0; const rest i64[2] -1 3
                s = Shape(x); n = Gather(s,zero); u = Unsqueeze(n,axes); c = Concat(u,rest) axis=0; y = Reshape(x,c)
                out y"""));
        IrGraph ir = (IrGraph) graph.source();
        assertThat(ir.nodes()).extracting(Node::kind).containsExactly(Kind.INPUT, Kind.RESHAPE);
        assertThat(ir.outputs().get("y").type()).hasToString("f32[n, 2*m, 3]");
        assertThat(ir.guards()).isEmpty();
    }

    @Test
    void inlinesFunctionsWithTheirAttributes() throws Exception {
        OperatorsTest.check(new ModelText(18)
                .function("Leak", "slope=.5", "t = Neg(x); y = LeakyRelu(t) alpha=@slope")
                .function("Twice", "both=.25", "t = local.Leak(x) slope=@both; y = local.Leak(t)")
                .main("in x f32[n]; t = local.Twice(x) both=3.; y = local.Twice(t); out y t"));
    }

    @Test
    void takesTheBranchThatAShapeDecides() throws IOException {
        Graph graph =
                load(branching("in x f32[n]; const one i64[] 1; s = Shape(x); r = Size(s); c = Equal(r,one)", "Dream"));
        assertThat(run(graph, Map.of("x", SIX)).toFloatArray()).startsWith(-1, -2);
    }

    @Test
    void takesTheBranchThatAnInputDecides() throws IOException {
        Graph graph = saveAndRestore(load(branching("in x f32[n]; in c bool[]", "Identity")));
        assertThat(run(graph, Map.of("x", SIX, "c", NdArray.scalar(true))).getDouble(0))
                .isEqualTo(-1);
        assertThat(run(graph, Map.of("x", SIX, "c", NdArray.scalar(false))).getDouble(0))
                .isEqualTo(1);
    }

    @Test
    void specialisesOnTheInputsThatReachAnAxis() throws IOException {
        Graph graph = saveAndRestore(load(ModelText.model(13, """
                in x f32[n]; in rows i64[1]; in axis i64[1]; in k f32[]; const rest i64[1] -1
                s = Concat(rows,rest) axis=0; r = Reshape(x,s); t = ReduceSum(r,axis) keepdims=0
                u = Mul(t,k); y = LeakyRelu(u) alpha=.5; out y""")));
        assertThat(((GraphTemplate) graph.source()).decidingInputs()).containsExactly("axis");
        NdArray k = NdArray.scalar(-2f);
        assertThat(run(graph, Map.of("x", SIX, "rows", one(2), "axis", one(1), "k", k))
                        .toFloatArray())
                .containsExactly(-6, -15);
        assertThat(run(graph, Map.of("x", SIX, "rows", one(3), "axis", one(0), "k", k))
                        .toFloatArray())
                .containsExactly(-9, -12);
        assertThatThrownBy(() -> run(graph, Map.of("x", SIX, "rows", one(4), "axis", one(0), "k", k)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("reshape");
    }

    @Test
    void compilesAConditionOnSizesOnce() throws IOException {
        Graph graph = saveAndRestore(
                load(branching("in x f32[n]; const one i64[] 1; s = Size(x); c = Equal(s,one)", "Identity")));
        try (Program program = graph.compile()) {
            for (int length : new int[] {6, 1, 3, 1}) {
                NdArray x = NdArray.of(Arrays.copyOf(SIX.toFloatArray(), length), length);
                assertThat(program.run(Map.of("x", x)).get("y").getDouble(0)).isEqualTo(length == 1 ? -1 : 1);
            }
            assertThat(program.statistics().compilations()).isOne();
        }
    }

    @Test
    void isCalledWithConstantsForTheSizesThatDecideItsForm() throws IOException {
        Graph squeeze = load(ModelText.model(13, "in x f32[n,1]; y = Squeeze(x); out y"));
        Graph g = new Graph();
        assertThat(g.call(squeeze, Map.of("x", g.input("a", DType.F32, 1, 1)))
                        .get("y")
                        .rank())
                .isZero();
        assertThat(g.call(squeeze, Map.of("x", g.input("b", DType.F32, 5, 1)))
                        .get("y")
                        .rank())
                .isOne();
        Tensor dynamic = g.input("c", DType.F32, Shape.of(Dim.dynamic("n"), Dim.of(1)));
        assertThatThrownBy(() -> g.call(squeeze, Map.of("x", dynamic)))
                .hasMessageContainingAll("Squeeze", "depends on the size of [n]");
    }

    @Test
    void runsALoopThatCarriesASequenceAndStacksItsResults() throws Exception {
        OperatorsTest.check(new ModelText(13).subgraph("body", """
                        in i i64[]; in go bool[]; in v f32[n]; in seq f32[*]; const last i64[] 2
                        more = Less(i,last); w = Add(v,x); longer = SequenceInsert(seq,w); t = Tanh(w)
                        out more w longer t""").main("""
                        in x f32[n]; const most i64[] 9; const yes bool[] 1; none = SequenceEmpty()
                        y,all,each = Loop(most,yes,x,none) body=&body; z = ConcatFromSequence(all) axis=0
                        out y z each"""));
    }

    @Test
    void runsALoopThatASizeCounts() throws Exception {
        OperatorsTest.check(new ModelText(13)
                .subgraph("body", "in i i64[]; in go bool[]; in v f32[n]; more = Identity(go); w = Sin(v); out more w")
                .main("in x f32[n]; most = Size(x); y = Loop(most,_,x) body=&body; out y"));
    }

    @Test
    void checksEachCoordinateOfAnIndex() throws IOException {
        Graph graph = load(ModelText.model(13, "in x f32[2,3]; in i i64[1,2]; y = GatherND(x,i); out y"));
        assertThatThrownBy(() -> run(graph, Map.of("x", SIX.reshape(2, 3), "i", NdArray.of(new long[] {0, 4}, 1, 2))))
                .hasMessageContainingAll("GatherND", "4");
    }

    @Test
    void loadsALongChainWithoutRecursing() throws IOException {
        int length = 20_000;
        String chain = IntStream.range(0, length)
                .mapToObj(i -> "v" + (i + 1) + " = Neg(v" + i + ")")
                .collect(Collectors.joining(";"));
        Graph graph = load(
                ModelText.model(13, "in x f32[n]; v0 = Shape(x);" + chain + "; y = Reshape(x,v" + length + "); out y"));
        assertThat(run(graph, Map.of("x", SIX))).isEqualTo(SIX);
    }

    private static byte[] branching(String start, String otherOperator) {
        return new ModelText(13)
                .subgraph("yes", "t = Neg(x); out t")
                .subgraph("no", "t = " + otherOperator + "(x); out t")
                .main(start + "; y = If(c) then_branch=&yes else_branch=&no; out y");
    }

    private static Graph saveAndRestore(Graph graph) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        WeftFile.write(file, graph);
        return WeftFile.read(new ByteArrayInputStream(file.toByteArray()));
    }

    private static NdArray one(long value) {
        return NdArray.of(new long[] {value}, 1);
    }

    static Graph load(byte[] model) throws IOException {
        return Onnx.load(new ByteArrayInputStream(model));
    }

    /** Returns the output {@code y}. */
    static NdArray run(Graph graph, Map<String, NdArray> inputs) {
        return Interpreter.run(specialise(graph, inputs), inputs).get("y");
    }

    static IrGraph specialise(Graph graph, Map<String, NdArray> inputs) {
        return specialise(graph.source().numeric(), inputs);
    }

    /** Returns the graph that a program would pick for the inputs. */
    static IrGraph specialise(GraphSource source, Map<String, NdArray> inputs) {
        if (source instanceof IrGraph usual
                && (usual.fallback().isEmpty() || new Premises(usual, Map.of()).hold(inputs))) {
            return usual;
        }
        GraphTemplate template = source.asTemplate().orElseThrow().accepting(inputs);
        return template.specialise(inputs, new Signature(template.inputTypes(), Map.of()).dimensions(inputs, Map.of()));
    }
}
