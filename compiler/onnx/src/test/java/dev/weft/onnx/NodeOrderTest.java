package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The order of a file's nodes does not matter, and neither do those that no output needs. */
class NodeOrderTest {
    @Test
    void runsNodesInEveryOrder() throws IOException {
        List<String> nodes = new ArrayList<>(
                List.of("a = Neg(x)", "b = Mul(a,a)", "c = Add(a,b)", "d,e = Split(c)", "y = Sub(e,d)"));
        Random random = new Random(1);
        for (int i = 0; i < 10; i++) {
            Collections.shuffle(nodes, random);
            assertThat(run(ModelText.model(13, "in x f32[2]; " + String.join(";", nodes) + "; out y")))
                    .containsExactly(4);
        }
    }

    @Test
    void ordersSubgraphsAndWhatTheyReadFromOutside() throws IOException {
        byte[] model = new ModelText(13)
                .subgraph("inner", "u = Neg(t); t = Add(late,x); out u")
                .subgraph("outer", "r = If(go) then_branch=&inner else_branch=&inner; out r")
                .main("""
                        in x f32[2]; const go bool[] 1
                        y = If(go) then_branch=&outer else_branch=&outer; late = Mul(x,x); out y""");
        assertThat(run(model)).containsExactly(-6, -12);
    }

    @Test
    void ordersFunctionsAndTheirCalls() throws IOException {
        byte[] model = new ModelText(13)
                .function("F", "", "y = Add(t,x); t = Mul(x,x)")
                .main("in x f32[2]; y = local.F(a); a = local.F(x); out y");
        assertThat(run(model)).containsExactly(42, 156);
    }

    @Test
    void ordersAChainThatIsTooLongForRecursion() throws IOException {
        int length = 20_000;
        String chain = IntStream.range(0, length)
                .mapToObj(i -> "v" + i + " = Identity(" + (i + 1 == length ? "x" : "v" + (i + 1)) + ");")
                .collect(Collectors.joining());
        assertThat(run(ModelText.model(13, "in x f32[2]; y = Neg(v0);" + chain + "out y")))
                .containsExactly(-2, -3);
    }

    @Test
    void refusesCycles() {
        List<byte[]> models = List.of(
                ModelText.model(13, "in x f32[2]; y = Add(x,y); out y"),
                ModelText.model(13, "in x f32[2]; a = Add(x,y); y = Neg(a); out y"),
                new ModelText(13)
                        .subgraph("g", "t = Neg(y); out t")
                        .main("const go bool[] 1; y = If(go) then_branch=&g else_branch=&g; out y"));
        for (byte[] model : models) {
            assertThatThrownBy(() -> run(model))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("cycle");
        }
    }

    @Test
    void ignoresWhatNoOutputNeeds() throws IOException {
        byte[] model = new ModelText(13)
                .function("F", "", "unused = com.example.Probe(x); y = Neg(x)")
                .subgraph("g", "unused = com.example.Probe(fancy); t = local.F(x); out t")
                .main("""
                        in x f32[2]; const go bool[] 1; const labels string[0]
                        fancy = com.example.Fancy(x,labels); more = Neg(fancy)
                        y = If(go) then_branch=&g else_branch=&g; out y""");
        assertThat(run(model)).containsExactly(-2, -3);
    }

    @Test
    void refusesAnUnsupportedWeightThatIsNeeded() {
        assertThatThrownBy(() -> run(ModelText.model(13, "const tiny f8[0]; y = Size(tiny); out y")))
                .isInstanceOf(UnsupportedModelException.class)
                .hasMessageContaining("element type float8");
    }

    @Test
    void readsOpset27() throws IOException {
        assertThat(run(ModelText.model(27, "in x f32[2]; y = Neg(x); out y"))).containsExactly(-2, -3);
    }

    private static double[] run(byte[] model) throws IOException {
        return ModelStructureTest.run(ModelStructureTest.load(model), Map.of("x", NdArray.of(new float[] {2, 3}, 2)))
                .toDoubleArray();
    }
}
