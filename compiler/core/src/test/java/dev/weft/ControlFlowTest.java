package dev.weft;

import static dev.weft.array.DType.BOOL;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.plan.Decision;
import dev.weft.internal.plan.Lowering;
import dev.weft.internal.plan.Plan;
import dev.weft.internal.reference.Interpreter;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What recording a branch or a loop accepts and refuses, and the plan that it becomes. */
class ControlFlowTest {
    private final Graph g = new Graph();
    private final Tensor0 flag = g.input("flag", BOOL);
    private final Tensor x = g.input("x", F32, 3);

    private interface Time {}

    private interface Width {}

    private record Moments(Tensor1<Width> sum, Tensor0 count) {}

    @Test
    void aTypedScanKeepsItsTypesAndNames() {
        Dim<Time> time = Dim.dynamic("time");
        Dim<Width> width = Dim.of("width", 2);
        Tensor2<Time, Width> xs = g.input("xs", F32, time, width);
        ScanStep<Moments, Tensor2<Time, Width>> all =
                xs.scan(new Moments(g.zeros(F32, width), g.scalar(F32, 0)), (seen, row) -> {
                    Moments next = new Moments(seen.sum().add(row), seen.count().add(1));
                    return Yield.of(next, next.sum().div(next.count()));
                });
        assertThat(all.output().shape()).isEqualTo(Shape.of(time, width));
        g.output("means", all.output());
        assertThat(run(
                        g,
                        Map.of(
                                "flag",
                                NdArray.scalar(true),
                                "x",
                                NdArray.zeros(F32, 3),
                                "xs",
                                NdArray.of(new float[] {2, 4, 4, 0}, 2, 2))))
                .containsEntry("means", NdArray.of(new float[] {2, 4, 3, 2}, 2, 2));
        assertThat(g.unboundDimensions()).isEmpty();
    }

    @Test
    void anArrayListComesBackAsOne() {
        var layers = new ArrayList<>(List.of(x, x));
        var last = g.whileLoop(layers, now -> now.get(0).sum().lt(6), now -> {
            now.set(0, now.get(0).add(1));
            return now;
        });
        g.output("y", last.get(0));
        assertThat(run(g, Map.of("flag", NdArray.scalar(true), "x", NdArray.zeros(F32, 3))))
                .containsEntry("y", NdArray.of(new float[] {2, 2, 2}, 3));
        assertThat(layers).containsExactly(x, x);
    }

    @Test
    void branchesAndRoundsMustAgree() {
        assertThatThrownBy(() -> g.cond(x.gt(0), () -> x, () -> x))
                .hasMessageContainingAll("cond: the condition must be one bool, not bool[3]", "where");
        assertThatThrownBy(() -> g.cond(flag, () -> x, () -> x.cast(I64)))
                .hasMessageContaining("one branch gives [f32[3]] and the other [i64[3]]");
        assertThatThrownBy(() -> g.cond(flag, () -> List.of(x), () -> List.of(x, x)))
                .hasMessageContaining("one branch gives [Tensor], but the other [Tensor, Tensor]");
        assertThatThrownBy(() -> g.whileLoop(x, any -> flag, now -> now.unsqueeze(0)))
                .hasMessageContainingAll("f32[3]", "f32[1, 3]", "ranks");
        assertThatThrownBy(() -> g.whileLoop(List.of(1), any -> flag, now -> now))
                .hasMessageContaining("Graph.scalar");
        assertThatThrownBy(() -> g.scan(x, List.of(x, g.zeros(F32, 4)), ScanStep::new))
                .hasMessageContaining("f32[4] must have a row for each of 3 rounds");
    }

    @Test
    void nothingLeavesABodyButItsResults() {
        List<Tensor> leaked = new ArrayList<>();
        g.cond(flag, () -> x, () -> {
            leaked.add(x.exp());
            return leaked.get(0);
        });
        assertThatThrownBy(() -> g.output("y", leaked.get(0))).hasMessageContaining("Return it from the body");
        assertThatThrownBy(() -> leaked.get(0).neg()).hasMessageContaining("only its results can leave");
        State<Tensor> state = State.of("state", NdArray.zeros(F32, 3));
        assertThatThrownBy(() -> g.whileLoop(x, any -> flag, now -> {
                    g.assign(state, now);
                    return now;
                }))
                .hasMessageContaining("assign: not possible in the body");
        g.output("y", x.exp());
        assertThat(g.toString()).doesNotContain("body");
    }

    /** The root has no finite slope at these inputs, so even a gradient of zero would come out of it as NaN. */
    @Test
    void whatTheLossDoesNotUseLeavesItsGradientAlone() {
        Tensor roots = x.sqrt();
        List<Tensor> start = List.of(g.zeros(F32, 3), g.zeros(F32, 3), roots);
        List<Tensor> end = g.scan(start, x, (now, row) -> {
                    List<Tensor> next = List.of(
                            now.get(1),
                            now.get(1).add(row),
                            now.get(2).add(row.sqrt()).add(roots));
                    return new ScanStep<>(g.cond(flag, () -> next, () -> now), List.of());
                })
                .carried();
        g.output("ofScan", g.grad(end.get(0).sum(), x));
        List<Tensor> chosen = g.cond(flag, () -> List.of(x.mul(2), roots), () -> List.of(x, x));
        g.output("ofCond", g.grad(chosen.get(0).sum(), x));
        assertThat(run(g, Map.of("flag", NdArray.scalar(true), "x", NdArray.of(new float[] {0, -1, 4}, 3))))
                .containsEntry("ofScan", NdArray.of(new float[] {3, 3, 0}, 3))
                .containsEntry("ofCond", NdArray.of(new float[] {2, 2, 2}, 3));
    }

    @Test
    void aLoopThatGrowsHasNoGradient() {
        Tensor grown = g.whileLoop(x, now -> now.sum().lt(9), now -> Tensor.concat(0, now, x));
        assertThatThrownBy(() -> g.grad(grown.sum(), x)).hasMessageContaining("sizes that it carries change");
    }

    @Test
    void eachCallHasSizesOfItsOwnAndABranchThatCannotFitFailsOnlyIfTaken() {
        Graph callee = new Graph();
        Tensor any = callee.input("v", F32, Shape.of(Dim.dynamic("n")));
        callee.output(
                "y",
                callee.cond(
                        callee.input("pair", BOOL), () -> any.reshape(2, 2).sum(0), () -> Tensor.concat(0, any, any)));
        g.output("of three", g.call(callee, Map.of("v", x, "pair", flag)).get("y"));
        g.output(
                "of four",
                g.call(callee, Map.of("v", g.ones(F32, 4), "pair", flag.not())).get("y"));
        assertThat(run(g, Map.of("x", NdArray.zeros(F32, 3), "flag", NdArray.scalar(false))))
                .containsEntry("of three", NdArray.zeros(F32, 6))
                .containsEntry("of four", NdArray.of(new float[] {2, 2}, 2));
        assertThatThrownBy(() -> run(g, Map.of("x", NdArray.zeros(F32, 3), "flag", NdArray.scalar(true))))
                .hasMessageContaining("reshape");
    }

    @Test
    void aBodyHoldsItsWeightsAndNothingThatStaysTheSameOrGoesUnused() {
        for (long steps : new long[] {10, 10_000}) {
            Graph graph = new Graph();
            Tensor weights = graph.constant(NdArray.zeros(F32, 32, 32));
            Tensor context = graph.input("context", F32, 1, 32);
            graph.output(
                    "y",
                    graph.scan(context, graph.input("xs", F32, steps, 1, 32), (h, row) -> {
                                Tensor same = context.matmul(weights).softmax(1);
                                return new ScanStep<>(
                                        h.matmul(weights.transpose()).add(same).add(row), h.cumsum(1));
                            })
                            .carried());
            Decision.Repeat loop = (Decision.Repeat)
                    Lowering.of((IrGraph) graph.source()).plan().decisions().get(0);
            assertThat(loop.results()).hasSize(1);
            assertThat(loop.body().actions()).hasSize(1);
            assertThat(loop.body().slots())
                    .filteredOn(slot -> slot.role() == Plan.Role.CONSTANT)
                    .hasSize(1);
        }
    }

    private static Map<String, NdArray> run(Graph graph, Map<String, NdArray> inputs) {
        return Interpreter.run((IrGraph) graph.source(), inputs);
    }
}
