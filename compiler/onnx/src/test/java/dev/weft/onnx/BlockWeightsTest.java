package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Op;
import dev.weft.io.WeftFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The block-quantised weights of a model stay as small as they are, from the file to the run and to the saved graph. */
class BlockWeightsTest {
    private static final String TIED_EMBEDDINGS = """
            in ids i64[n]; drawn b u8[72,4,16] 0 255; drawn s f32[72,4] -.1 .1; drawn z u8[72,2] 0 255; const flat i64[2] 72 64
            table = Reshape(b,flat); x = ms.GatherBlockQuantized(table,ids,s,z) block_size=32
            y = ms.MatMulNBits(x,b,s,z) K=128 N=72 bits=4 block_size=32 accuracy_level=%d; out y""";

    private static final Map<String, NdArray> IDS = Map.of("ids", NdArray.of(new long[] {71, 0, 33, 5, 40}, 5));

    /** At level 4 both sides round the activations to 8 bits, each in its own way. */
    @ParameterizedTest
    @CsvSource({"0, INT4_B32_F32_Z16, 1e-6", "4, INT4_B32_F32_Z16_A8, 1e-2"})
    void aLookupAndAProductShareOneWeight(int level, String scheme, double bound, @TempDir Path folder)
            throws Exception {
        byte[] model = ModelText.model(21, TIED_EMBEDDINGS.formatted(level));
        Graph graph = Onnx.load(Files.write(folder.resolve("model.onnx"), model));
        WeftFile.write(folder.resolve("model.weft"), graph);
        Graph saved = WeftFile.read(folder.resolve("model.weft"));

        assertThat(schemes(graph)).containsExactly(scheme);
        assertThat(schemes(saved)).containsExactly(scheme);
        try (Program program = graph.compile();
                Program reopened = saved.compile();
                Oracle oracle = new Oracle(model)) {
            assertThat(Oracle.relativeError(
                            program.run(IDS).get("y"), oracle.run(IDS).get("y")))
                    .isLessThan(bound);
            assertThat(reopened.run(IDS)).isEqualTo(program.run(IDS));
        }
    }

    @Test
    void aModelOfHalvesKeepsItsScalesInHalves() throws Exception {
        byte[] model = ModelText.model(21, """
                in f f32[n,64]; x = Cast(f) to=10; drawn b u8[40,1,32] 0 255; drawn s f16[40,1] -.1 .1; drawn bias f16[40] -1 1
                h = ms.MatMulNBits(x,b,s,_,_,bias) K=64 N=40 bits=4 block_size=64; y = Cast(h) to=1; out y""");
        Graph graph = ModelStructureTest.load(model);
        Map<String, NdArray> inputs = Map.of("f", OperatorsTest.random(new Random(1), DType.F32, 2, 64));

        assertThat(schemes(graph)).containsExactly("INT4_B64_F16");
        try (Program program = graph.compile();
                Oracle oracle = new Oracle(model)) {
            assertThat(Oracle.relativeError(
                            program.run(inputs).get("y"), oracle.run(inputs).get("y")))
                    .isLessThan(1e-3);
        }
    }

    /** Names how each large constant is held. */
    private static List<String> schemes(Graph graph) {
        return ((IrGraph) graph.source())
                .nodes().stream()
                        .filter(node -> node.kind() == Kind.CONSTANT)
                        .map(node -> node.op(Op.Constant.class).data())
                        .filter(data -> data.length() > 100)
                        .map(data -> data.blocks() == null
                                ? data.dtype().toString()
                                : data.blocks().layout().scheme().name())
                        .toList();
    }
}
