package dev.weft;

import static dev.weft.Evaluation.counting;
import static dev.weft.Evaluation.evaluate;
import static dev.weft.Evaluation.indices;
import static dev.weft.Evaluation.values;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.F64;
import static dev.weft.array.DType.I64;
import static dev.weft.array.DType.I8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.GraphTemplate;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.TensorType;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import dev.weft.shape.Unnamed;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Inlining one graph into another, and graphs that were made from the IR. */
class GraphCallTest {
    private final Graph g = new Graph();
    private final Graph callee = new Graph();
    private final Dim<Unnamed> n = Dim.dynamic("n");

    @Test
    void eachCallBindsTheDimensionsAnew() {
        Tensor x = callee.input("x", F64, Shape.of(n));
        callee.output(
                "y",
                x.roll(0, 1)
                        .slice(0, 0, Long.MAX_VALUE, 2)
                        .mul(callee.size(n).cast(F64).untyped()));
        assertThat(values(g.call(callee, Map.of("x", counting(g, 5))).get("y"))).containsExactly(20, 5, 15);
        // The caller's n is another dimension than the callee's.
        Tensor outer = g.input("x", F64, Shape.of(n));
        Tensor y = g.call(callee, Map.of("x", Tensor.concat(0, outer, outer))).get("y");
        assertThat(y.dim(0)).isEqualTo(n);
        assertThat(evaluate(y, Map.of("x", NdArray.of(new double[] {1, 2, 3}, 3)))
                        .toDoubleArray())
                .containsExactly(18, 12, 6);
    }

    @Test
    void guardsAndChecksComeAlong() {
        Tensor x = callee.input("x", F64, Shape.of(n));
        callee.output("y", x.reshape(-1, 2).gather(0, indices(callee, 1)));
        assertThatThrownBy(() -> g.call(callee, Map.of("x", counting(g, 3)))).hasMessageContaining("reshape");
        Tensor y = g.call(callee, Map.of("x", g.input("x", F64, Shape.of(Dim.dynamic("m")))))
                .get("y");
        assertThatThrownBy(() -> evaluate(y, Map.of("x", NdArray.zeros(F64, 5))))
                .hasMessageContaining("m is 5");
        assertThatThrownBy(() -> evaluate(y, Map.of("x", NdArray.zeros(F64, 2))))
                .hasMessageContaining("index 1");
    }

    @Test
    void argumentsMustMatchTheInputs() {
        callee.output("y", callee.input("x", F64, n, n));
        assertThatThrownBy(() -> g.call(callee, Map.of("z", counting(g, 2, 2)))).hasMessageContainingAll("[x]", "[z]");
        assertThatThrownBy(() -> g.call(callee, Map.of("x", counting(g, 2, 3))))
                .hasMessageContainingAll("'x'", "f64[n, n]", "f64[2, 3]");
        assertThatThrownBy(() -> g.call(callee, Map.of("x", g.zeros(F32, 2, 2))))
                .hasMessageContaining("f32[2, 2]");
    }

    @Test
    void eachCallDrawsItsOwnNumbers() {
        callee.output("y", callee.uniform(F32, 8));
        Tensor all = Tensor.concat(
                0,
                g.uniform(F32, 8),
                g.call(callee, Map.of()).get("y"),
                g.call(callee, Map.of()).get("y"),
                g.uniform(F32, 8));
        assertThat(values(all)).doesNotHaveDuplicates();
    }

    @Test
    void aLoadedGraphKeepsItsStreamsAndRecordsOn() {
        callee.input("unused", I8, n);
        Tensor original = callee.uniform(F32, 8);
        callee.output("y", original);
        Graph loaded = Graph.of(callee.source());
        Map<String, NdArray> inputs = Map.of("unused", NdArray.zeros(I8, 1));
        Tensor y = loaded.outputs().get("y");
        assertThat(loaded.inputs()).hasToString("{unused=i8[n]}");
        assertThat(evaluate(y, inputs)).isEqualTo(evaluate(original, inputs));
        assertThat(evaluate(Tensor.concat(0, y, loaded.uniform(F32, 8)), inputs).toDoubleArray())
                .doesNotHaveDuplicates();
    }

    @Test
    void aDeepGraphInlinesWithoutRecursion() {
        Tensor y = callee.input("x", F64, Shape.of());
        for (int i = 0; i < 30_000; i++) {
            y = y.add(1);
        }
        callee.output("y", y);
        assertThat(values(g.call(callee, Map.of("x", g.scalar(F64, 0.5))).get("y")))
                .containsExactly(30_000.5);
    }

    @Test
    void aTemplateIsCalledWithConstants() {
        Graph template = Graph.of(new CountingTemplate());
        assertThat(template.outputNames()).containsExactly("y");
        assertThatThrownBy(template::outputs).hasMessageContaining("[count]");
        assertThat(values(g.call(template, Map.of("count", g.scalar(I64, 3))).get("y")))
                .containsExactly(0, 1, 2);
        assertThatThrownBy(() -> g.call(template, Map.of("count", g.input("k", I64))))
                .hasMessageContaining("'count' decides");
    }

    private static final class CountingTemplate implements GraphTemplate {
        @Override
        public Map<String, TensorType> inputTypes() {
            return Map.of("count", new TensorType(I64, List.of()));
        }

        @Override
        public List<String> outputNames() {
            return List.of("y");
        }

        @Override
        public Set<String> decidingInputs() {
            return Set.of("count");
        }

        @Override
        public IrGraph specialise(Map<String, NdArray> values, Map<String, Long> dimensions) {
            Graph graph = new Graph();
            graph.input("count", I64);
            graph.output("y", graph.arange(values.get("count").getLong(0)));
            return (IrGraph) graph.source();
        }
    }
}
