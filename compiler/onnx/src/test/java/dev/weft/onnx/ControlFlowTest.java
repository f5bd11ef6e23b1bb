package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.internal.graph.IrGraph;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What comparing values with ONNX Runtime does not show of branches, loops and sizes that depend on data. */
class ControlFlowTest {
    private static final NdArray PAIR = floats(1, 2);

    @Test
    void noModelOfDataDependentSizesIsATemplate() throws IOException {
        for (Map.Entry<String, byte[]> model :
                OperatorsTest.models("control.txt").entrySet()) {
            assertThat(ModelStructureTest.load(model.getValue()).source())
                    .as(model.getKey())
                    .isInstanceOf(IrGraph.class);
        }
    }

    @Test
    void aSizeOfOneBroadcastsInABranchAndAfterData() throws IOException {
        try (Program program = compile("""
                &yes t = Add(x,z); out t
                &no t = Neg(x); out t
                in x f32[n]; in z f32[m]; in c bool[]; in end i64[1]; const start i64[1] 0
                a = If(c) then_branch=&yes else_branch=&no; front = Slice(x,start,end); y = Mul(a,front); out y""")) {
            assertThat(y(program, "x", PAIR, "z", PAIR, "c", NdArray.scalar(true), "end", longs(2)))
                    .isEqualTo(floats(2, 8));
            assertThat(program.statistics().compilations()).isOne();
            assertThat(y(program, "x", PAIR, "z", floats(5), "c", NdArray.scalar(true), "end", longs(2)))
                    .isEqualTo(floats(6, 14));
            assertThat(y(program, "x", floats(3, 4), "z", floats(), "c", NdArray.scalar(false), "end", longs(1)))
                    .isEqualTo(floats(-9, -12));
            assertThat(program.statistics().compilations()).isEqualTo(2);
            assertThatThrownBy(() ->
                            y(program, "x", PAIR, "z", floats(1, 2, 3), "c", NdArray.scalar(true), "end", longs(2)))
                    .isInstanceOf(BadRequestException.class)
                    .hasMessageContainingAll("Add giving 't'", "do not broadcast");
        }
    }

    @Test
    void onlyARunThatTakesABadBranchFails() throws IOException {
        try (Program program = compile("""
                &yes t = MatMul(x,w); out t
                &no t = Neg(x); out t
                in x f32[2]; in c bool[]; const w f32[3] 1 2 3; y = If(c) then_branch=&yes else_branch=&no; out y""")) {
            assertThat(y(program, "x", PAIR, "c", NdArray.scalar(false))).isEqualTo(floats(-1, -2));
            assertThatThrownBy(() -> y(program, "x", PAIR, "c", NdArray.scalar(true)))
                    .isInstanceOf(BadRequestException.class)
                    .hasMessageContainingAll("MatMul giving 't'", "[2] x [3]");
        }
    }

    @Test
    void badSizesInDataFailTheRun() throws IOException {
        try (Program program = compile("""
                in x f32[2]; in shape i64[1]; in step i64[1]; const zero i64[1] 0; const two i64[1] 2
                s = Slice(x,zero,two,zero,step); y = Expand(s,shape); out y""")) {
            assertThatThrownBy(() -> y(program, "x", PAIR, "shape", longs(2), "step", longs(0)))
                    .isInstanceOf(BadRequestException.class)
                    .hasMessageContaining("a step is 0");
            assertThatThrownBy(() -> y(program, "x", PAIR, "shape", longs(-3), "step", longs(1)))
                    .isInstanceOf(BadRequestException.class)
                    .hasMessageContaining("-3");
            assertThat(y(program, "x", PAIR, "shape", longs(3), "step", longs(2)))
                    .isEqualTo(floats(1, 1, 1));
        }
    }

    @Test
    void aLoopIsWrittenOutWhereAnAxisDependsOnTheRound() throws Exception {
        OperatorsTest.check(ModelText.model(13, """
                &body in i i64[]; in go bool[]; in v f32[n,m]; const two i64[] 2; axis = Mod(i,two); w = CumSum(v,axis); on = Identity(go); out on w
                in x f32[n,m]; most = Size(x); y = Loop(most,_,x) body=&body; out y"""));
    }

    @Test
    void anOptionalValueLeavesABranch() throws IOException {
        try (Program program = compile("""
                &empty t = Optional(); out t
                &full n = Neg(x); t = Optional(n); out t
                &given t = OptionalGetElement(maybe); out t
                &usual t = Identity(x); out t
                in x f32[n]; in c bool[]; maybe = If(c) then_branch=&empty else_branch=&full
                has = OptionalHasElement(maybe); y = If(has) then_branch=&given else_branch=&usual; out y""")) {
            assertThat(y(program, "x", PAIR, "c", NdArray.scalar(true))).isEqualTo(PAIR);
            assertThat(y(program, "x", PAIR, "c", NdArray.scalar(false))).isEqualTo(floats(-1, -2));
        }
    }

    @Test
    void halfFloatsRoundInALoopOnlyWhereTheModelCasts() throws IOException {
        try (Program program = compile("""
                &body in i i64[]; in go bool[]; in v f16[1]; in r f16[1]; w = Add(v,one); f = Add(r,one); g = Cast(f) to=1; s = Cast(g) to=10; out go w s
                in x f32[2]; const most i64[] 100; h = Cast(x) to=10; big,one = Split(h) num_outputs=2
                a,b = Loop(most,_,big,big) body=&body; both = Concat(a,b) axis=0; y = Cast(both) to=1; out y""")) {
            assertThat(y(program, "x", floats(4096, 1))).isEqualTo(floats(4196, 4096));
        }
    }

    @Test
    void aCallWithAConstantShapeHasStaticSizes() throws IOException {
        Graph model = ModelStructureTest.load(ModelText.model(13, "in x f32[6]; in s i64[2]; y = Reshape(x,s); out y"));
        Graph g = new Graph();
        Map<String, Tensor> arguments = Map.of("x", g.input("a", DType.F32, 6), "s", g.constant(longs(-1, 2)));
        assertThat(g.call(model, arguments).get("y").shape()).isEqualTo(Shape.of(3, 2));
    }

    @Test
    void aRankFollowsTheSizesThatARunFinds() throws IOException {
        try (Program program = compile("""
                in x f32[n]; in z f32[m]; p = NonZero(x); q = NonZero(z); a = Squeeze(p); b = Squeeze(q)
                picked = Gather(x,a); rows = Unsqueeze(picked,zero); const zero i64[1] 0; y = Gather(rows,b) axis=-1; out y""")) {
            for (int again = 0; again < 2; again++) {
                assertThat(y(program, "x", PAIR, "z", PAIR)).isEqualTo(NdArray.of(new float[] {1, 2}, 1, 2));
                assertThat(y(program, "x", PAIR, "z", floats(0, 1))).isEqualTo(floats(2));
                assertThat(y(program, "x", floats(0, 7), "z", floats(1, 0))).isEqualTo(NdArray.scalar(7f));
                assertThat(program.statistics().compilations()).isEqualTo(5);
            }
        }
    }

    @Test
    void aModelMayBeValidOnlyWhereItFindsOneElement() throws IOException {
        try (Program program = compile("""
                in x f32[n]; const zero i64[1] 0; const nine i64[1] 9
                p = NonZero(x); a = Squeeze(p); v = Unsqueeze(a,zero); y = Concat(v,nine) axis=0; out y""")) {
            assertThat(y(program, "x", floats(0, 0, 3))).isEqualTo(longs(2, 9));
            assertThat(program.statistics().compilations()).isOne();
            assertThatThrownBy(() -> y(program, "x", PAIR))
                    .isInstanceOf(BadRequestException.class)
                    .hasMessageContaining("Concat giving 'y'");
        }
    }

    @Test
    void branchesThatDataChooseBetweenMayDifferInRank() throws IOException {
        try (Program program = compile("""
                &yes t = Identity(sum); out t
                &no t = Neg(x); out t
                in x f32[n]; const zero f32[] 0; sum = ReduceSum(x) keepdims=0; c = Greater(sum,zero)
                y = If(c) then_branch=&yes else_branch=&no; out y""")) {
            assertThat(y(program, "x", PAIR)).isEqualTo(NdArray.scalar(3f));
            assertThat(y(program, "x", floats(-1, -2))).isEqualTo(PAIR);
        }
    }

    @Test
    void theUsualRunPassesAnAssertion() throws IOException {
        try (Program program = compile("""
                &passes t = Neg(x); out t
                &raises const t f32[] 0; out t
                in x f32[n]; const zero f32[] 0; sum = ReduceSum(x) keepdims=0; c = Greater(sum,zero)
                y = If(c) then_branch=&passes else_branch=&raises; out y""")) {
            assertThat(y(program, "x", PAIR)).isEqualTo(floats(-1, -2));
            assertThat(program.statistics().compilations()).isOne();
        }
    }

    @Test
    void aRankThatChangesBetweenRoundsIsRefused() throws IOException {
        try (Program program = compile("""
                &body in i i64[]; in go bool[]; in v i64[]; row = Gather(x,i); p = NonZero(row); a = Squeeze(p); s = ReduceSum(a) keepdims=0; w = Add(v,s); out go w
                in x f32[n,2]; in most i64[]; const zero i64[] 0; y = Loop(most,_,zero) body=&body; out y""")) {
            NdArray two = NdArray.scalar(2L);
            assertThat(y(program, "x", NdArray.of(new float[] {0, 1, 0, 1}, 2, 2), "most", two))
                    .isEqualTo(two);
            assertThatThrownBy(() -> y(program, "x", NdArray.of(new float[] {0, 1, 1, 1}, 2, 2), "most", two))
                    .isInstanceOf(BadRequestException.class)
                    .hasMessageContainingAll("Squeeze giving 'a'", "all rounds of a loop", "Name the axes");
        }
    }

    /** As TorchScript exports {@code if row.sum() > 0: if s.sum() > 5: break}, followed by {@code s += row}. */
    @Test
    void aNestedBreakLeavesAVariableWithoutAValue() throws IOException {
        try (Program program = compile("""
                &breaks kept = Identity(s); out kept
                &stays none = Constant() value_float=0.0; out none
                &inner total = ReduceSum(s) keepdims=0; over = Greater(total,five); atBreak = If(over) then_branch=&breaks else_branch=&stays; out over atBreak
                &skips no = Not(positive); nothing = Constant() value_float=0.0; never = And(no,positive); out never nothing
                &leave last = Identity(saved); out last
                &add more = Add(s,row); out more
                &body in i i64[]; in go bool[]; in s f32[m]; row = Gather(x,i); sum = ReduceSum(row) keepdims=0; positive = Greater(sum,zero); done,saved = If(positive) then_branch=&inner else_branch=&skips; next = If(done) then_branch=&leave else_branch=&add; on = Not(done); out on next
                in x f32[n,m]; in most i64[]; const zero f32[] 0; const five f32[] 5; const first i64[] 0
                start = Gather(x,first); y = Loop(most,_,start) body=&body; out y""")) {
            NdArray x = NdArray.of(new float[] {1, 1, -1, 0, 2, 3, -2, 0, 1, 0, 9, 9}, 6, 2);
            assertThat(y(program, "x", x, "most", NdArray.scalar(2L))).isEqualTo(floats(1, 2));
            assertThat(y(program, "x", x, "most", NdArray.scalar(6L))).isEqualTo(floats(1, 5));
            assertThat(program.statistics().compilations()).isOne();
        }
    }

    @Test
    void anAssertionInALoopFailsOnlyTheRunsThatBreakIt() throws IOException {
        try (Program program = compile("""
                &passes t = Add(s,row); out t
                &raises t = Constant() value_float=0.0; out t
                &body in i i64[]; in go bool[]; in s f32[2]; row = Gather(x,i); sum = ReduceSum(row) keepdims=0; c = Greater(sum,zero); next = If(c) then_branch=&passes else_branch=&raises; out go next
                in x f32[n,2]; in most i64[]; const zero f32[] 0; const start f32[2] 0 0; y = Loop(most,_,start) body=&body; out y""")) {
            NdArray x = NdArray.of(new float[] {1, 2, 3, 4, -5, 0}, 3, 2);
            assertThat(y(program, "x", x, "most", NdArray.scalar(2L))).isEqualTo(floats(4, 6));
            assertThatThrownBy(() -> y(program, "x", x, "most", NdArray.scalar(3L)))
                    .isInstanceOf(BadRequestException.class)
                    .hasMessageContainingAll("a failed assertion", "Loop");
        }
    }

    /** The scatter flattens {@code x}, and so does the value that is asked for. */
    @Test
    void evaluatingNeedsNoSizeThatOnlyAnotherOutputReads() throws IOException {
        Graph model = ModelStructureTest.load(ModelText.model(18, """
                in x f32[2,3]; in k i64[1]; in i i64[1]; const all i64[1] -1; const one i64[1] 1; const v f32[1] 7
                shape = Concat(one,k) axis=0; places = Expand(i,shape); values = Expand(v,shape)
                z = ScatterElements(x,places,values); flat = Reshape(x,all); y = Gather(flat,i); out z y"""));
        assertThat(model.outputs()
                        .get("y")
                        .evaluate(Map.of("x", NdArray.of(new float[] {1, 2, 3, 4, 5, 6}, 2, 3), "i", longs(1))))
                .isEqualTo(floats(2));
    }

    @Test
    void aSizeFromDataCannotBeBound() throws IOException {
        try (Program program = compile("in x f32[n]; y = NonZero(x); out y")) {
            assertThatThrownBy(() -> program.bind("NonZero#1", 2))
                    .isInstanceOf(BadRequestException.class)
                    .hasMessageContaining("'NonZero#1' depends on data");
        }
    }

    @Test
    void aComputedZeroCopiesASizeInACall() throws IOException {
        Graph model = ModelStructureTest.load(ModelText.model(13, """
                in x f32[n,2]; in z f32[m]; const rest i64[1] -1; m = Shape(z); s = Concat(m,rest) axis=0; y = Reshape(x,s); out y"""));
        Graph g = new Graph();
        Tensor x = g.input("x", DType.F32, 3, 2);
        g.output(
                "y",
                g.call(model, Map.of("x", x, "z", g.input("z", DType.F32, Dim.dynamic("m"))))
                        .get("y"));
        try (Program program = g.compile()) {
            NdArray six = NdArray.zeros(DType.F32, 3, 2);
            assertThat(y(program, "x", six, "z", PAIR).shape()).containsExactly(2, 3);
            assertThat(y(program, "x", six, "z", floats()).shape()).containsExactly(3, 2);
        }
    }

    private static Program compile(String model) throws IOException {
        return ModelStructureTest.load(ModelText.model(18, model)).compile();
    }

    /** Takes names and arrays in turn. */
    private static NdArray y(Program program, Object... inputs) {
        Map<String, NdArray> named = new HashMap<>();
        for (int i = 0; i < inputs.length; i += 2) {
            named.put((String) inputs[i], (NdArray) inputs[i + 1]);
        }
        return program.run(named).get("y");
    }

    private static NdArray floats(float... values) {
        return NdArray.of(values, values.length);
    }

    private static NdArray longs(long... values) {
        return NdArray.of(values, values.length);
    }
}
