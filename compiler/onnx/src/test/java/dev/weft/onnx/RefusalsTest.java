package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Graph;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.onnx.internal.model.ModelLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each refusal names its cause. */
class RefusalsTest {
    @Test
    void listsEverythingUnsupportedAtOnce(@TempDir Path folder) throws IOException {
        byte[] model = new ModelText(13)
                .function("F", "", "y = Dream(x)")
                .subgraph("body", "t = Wonder(x); out t")
                .main("""
                        in x f32[2]; in s f32[*]; a = Ponder(x); b = local.F(x); c = com.example.Fancy(x)
                        d = Loop(x) body=&body; e = Riddle(x); f = Ponder(a); out b c d e f""");
        assertRefused(
                model,
                "unsupported operators: Dream, Ponder, Riddle, Wonder, com.example.Fancy",
                "a sequence as an input or output");
        Path file = Files.write(folder.resolve("model.onnx"), model);
        assertThatThrownBy(() -> Onnx.load(file))
                .isInstanceOfSatisfying(
                        UnsupportedModelException.class,
                        refusal -> assertThat(refusal.operators())
                                .containsExactly("Dream", "Ponder", "Riddle", "Wonder", "com.example.Fancy"));
    }

    @Test
    void refusesAnOpsetFromTheFuture() {
        assertRefused(ModelText.model(28, "in x f32[2]; y = Neg(x); out y"), "Neg of opset 28");
    }

    @Test
    void namesTheNodeThatIsWrong() {
        assertRefused(
                ModelText.model(13, "in x f32[2,3]; y = MatMul(x,x); out y"), "MatMul giving 'y'", "[2, 3] x [2, 3]");
        assertRefused(ModelText.model(13, "in x f32[2]; y = Add(x,z); out y"), "Add giving 'y'", "the value 'z'");
        assertRefused(ModelText.model(13, "in x f32[2]; y = Softmax(x) axis=1; out y"), "no axis 1 at rank 1");
        assertRefused(ModelText.model(13, "in x f32[2]; x = Neg(x); out x"), "'x' is defined twice");
    }

    @Test
    void refusesAnAxisThatDependsOnData() {
        assertRefused(
                ModelText.model(13, "in mask i64[n,m]; s = ReduceSum(mask) keepdims=0; y = CumSum(mask,s); out y"),
                "CumSum",
                "depends on the data in [mask]");
    }

    @Test
    void refusesEveryTruncation() throws IOException {
        byte[] model = OperatorsTest.models().get("a dynamically quantised product");
        for (int length = 0; length < model.length; length++) {
            assertRefused(Arrays.copyOf(model, length), "truncated");
        }
    }

    @Test
    void namesAFileThatIsMissingOrNotOnnx(@TempDir Path folder) throws IOException {
        assertThatThrownBy(() -> Onnx.load(folder.resolve("a.onnx"))).hasMessageContaining("a.onnx: no such file");
        Path pointer = Files.writeString(folder.resolve("b.onnx"), "version 1\noid sha256:0123\nsize 90387606\n");
        assertThatThrownBy(() -> Onnx.load(pointer)).hasMessageContaining("b.onnx: not an ONNX file");
    }

    @Test
    void limitsRankAndNesting() {
        assertRefused(
                ModelText.model(13, "in x f32[" + "1,".repeat(ModelLimits.RANK + 1) + "]; out x"), "too many axes");
        assertRefused(
                new ModelText(13).function("F", "", "y = local.F(x)").main("in x f32[2]; y = local.F(x); out y"),
                "too many levels");
        ModelText nested = new ModelText(13).subgraph("g", "out x");
        for (int i = 0; i <= ModelLimits.NESTING; i++) {
            nested.subgraph("g", "y = If(c) then_branch=&g; out y");
        }
        assertRefused(nested.main("y = If(c) then_branch=&g; out y"), "too many levels");
    }

    @Test
    void refusesFunctionsThatMultiplyBeyondTheLimit() {
        ModelText text = new ModelText(13).function("F0", "", "y = Neg(x)");
        for (int i = 1; i <= 30; i++) {
            text.function("F" + i, "", "t = local.F" + (i - 1) + "(x); y = local.F" + (i - 1) + "(t)");
        }
        assertRefused(text.main("in x f32[2]; y = local.F30(x); out y"), "too many nodes");
    }

    @Test
    void leavesSizesThatGrowWithoutBoundToTheRun() throws IOException {
        String squarings = IntStream.range(0, 40)
                .mapToObj(i -> "s" + (i + 1) + " = Mul(s" + i + ",s" + i + ");")
                .collect(Collectors.joining());
        Graph graph = ModelStructureTest.load(ModelText.model(
                13,
                "in x f32[a,b,c]; s = Shape(x); s0 = ReduceSum(s);" + squarings + "y = ConstantOfShape(s40); out y"));
        assertThat(ModelStructureTest.run(graph, Map.of("x", NdArray.zeros(DType.F32, 1, 0, 0)))
                        .shape())
                .containsExactly(1);
    }

    private static void assertRefused(byte[] model, String... parts) {
        assertThatThrownBy(() -> ModelStructureTest.load(model))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll(parts);
    }
}
