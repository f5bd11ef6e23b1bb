package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Graph;
import dev.weft.LaunchProfile;
import dev.weft.Program;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.reference.Interpreter;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@link OperatorsTest} cannot say of ONNX Runtime's own operators: how they run, and what is refused. */
class FusedOperatorsTest {
    private static final String DECODER = """
            in q f32[1,m,32]; in k f32[1,m,16]; in past f32[1,1,p,16]; in last i32[1]; in total i32[]
            y,keys,values = ms.GroupQueryAttention(q,k,k,past,past,last,total) num_heads=2 kv_num_heads=1; out y keys""";

    private final Random random = new Random(1);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "drawn w f32[8,24] -1 1; in mask i32[2,5]; y = ms.Attention(x,w,_,mask) num_heads=2",
                "drawn w f32[8,24] -1 1; y = ms.Attention(x,w) num_heads=2 unidirectional=1",
                "drawn b f32[24] -1 1; in mask i32[2]; y = ms.MultiHeadAttention(x,x,x,b,mask) num_heads=2",
                "in last i32[2]; const total i32[] 5; y = ms.GroupQueryAttention(x,_,_,_,_,last,total) num_heads=2 kv_num_heads=1"
            })
    void attentionBecomesItsKernel(String statements) throws IOException {
        try (Program program = load("in x f32[2,5,8];" + statements + "; out y").compile()) {
            Map<String, NdArray> inputs = new HashMap<>();
            program.inputs()
                    .forEach((name, spec) -> inputs.put(
                            name, NdArray.zeros(spec.dtype(), spec.type().evaluate(any -> 0))));

            assertThat(program.profile(inputs)).extracting(LaunchProfile::shape).containsOnlyOnce("attention");
        }
    }

    /** ONNX Runtime has these forms only for a GPU. */
    @Test
    void packedProjectionsMeanTheSeparateOnes() throws IOException {
        Graph graph = load("""
                in all f32[2,5,2,3,4]; const flat i64[3] 2 5 8; const ones i64[3] 1 1 1; drawn b f32[24] -1 1
                s,t,u = Split(all,ones) axis=3; q = Reshape(s,flat); k = Reshape(t,flat); v = Reshape(u,flat); kv = Concat(t,u) axis=3
                apart = ms.MultiHeadAttention(q,k,v,b) num_heads=2; three = ms.MultiHeadAttention(all,_,_,b) num_heads=2
                two = ms.MultiHeadAttention(q,kv,_,b) num_heads=2; out apart three two""");
        Map<String, NdArray> inputs = Map.of("all", floats(2, 5, 2, 3, 4));

        Map<String, NdArray> results = Interpreter.run(ModelStructureTest.specialise(graph, inputs), inputs);

        assertThat(List.of(results.get("three"), results.get("two"))).containsOnly(results.get("apart"));
    }

    @Test
    void oneCompilationDecodesAtLengthsThatAreData() throws Exception {
        byte[] model = ModelText.model(17, DECODER);
        Graph graph = ModelStructureTest.load(model);
        assertThat(graph.source()).isInstanceOf(IrGraph.class);
        try (Program program = graph.compile();
                Oracle oracle = new Oracle(model)) {
            NdArray cache = floats(1, 1, 0, 16);
            for (int tokens : List.of(4, 1, 1, 3)) {
                Map<String, NdArray> inputs = step(cache, tokens, (int) cache.shape()[2] + tokens);
                Map<String, NdArray> actual = program.run(inputs);
                Map<String, NdArray> expected = oracle.run(inputs);
                cache = actual.get("keys");

                assertThat(cache).isEqualTo(expected.get("keys"));
                assertThat(Oracle.relativeError(actual.get("y"), expected.get("y")))
                        .isLessThan(1e-5);
            }
            assertThatThrownBy(() -> program.run(step(floats(1, 1, 2, 16), 1, 7)))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("count of past keys");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ms.Gelu(x) flavour=1                                     | com.microsoft.Gelu with attribute 'flavour'
            ms.MultiHeadAttention(x,x,x,_,_,_,_,_,_,x) num_heads=1   | com.microsoft.MultiHeadAttention with input 9
            ms.Attention(x,w) num_heads=1 do_rotary=1                | attribute 'do_rotary'
            ms.Attention(x,w) num_heads=1 past_present_share_buffer=1 | attribute 'past_present_share_buffer'
            ms.MultiHeadAttention(x,x,x,_,mask) num_heads=1          | a mask of rank 4
            ms.RotaryEmbedding(x,mask,w,w) scale=2.                  | 'scale'
            ms.FusedGemm(w,w) transB=1 activation=ScaledTanh         | the activation 'ScaledTanh'
            ms.MatMulNBits(x,b,w) K=2 N=2 bits=3 block_size=16       | codes of 3 bits
            BitCast(b) to=21                                         | 4-bit integers
            """)
    void whatIsLackingIsNamed(String node, String named) {
        String operands = "in x f32[1,2,2]; in w f32[2,6]; in mask i32[1,1,2,2]; in b u8[2,1,6];";

        assertThatThrownBy(() -> load(operands + "y = " + node + "; out y"))
                .isInstanceOf(UnsupportedModelException.class)
                .hasMessageContaining(named);
    }

    private Map<String, NdArray> step(NdArray cache, int tokens, int total) {
        return Map.of(
                "q", floats(1, tokens, 32),
                "k", floats(1, tokens, 16),
                "past", cache,
                "last", NdArray.of(new int[] {total - 1}, 1),
                "total", NdArray.scalar(DType.I32, total));
    }

    private NdArray floats(long... shape) {
        return OperatorsTest.random(random, DType.F32, shape);
    }

    private static Graph load(String statements) throws IOException {
        return ModelStructureTest.load(ModelText.model(17, statements));
    }
}
