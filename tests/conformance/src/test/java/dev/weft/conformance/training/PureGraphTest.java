package dev.weft.conformance.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.PureGraph;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PureGraphTest {
    private static final NdArray START = NdArray.of(new float[] {1, 2, 3}, 3);

    private final State<Tensor> total = State.of("total", START);
    private final Graph g = new Graph();

    @Test
    void theFunctionGivesWhatARunWouldAndChangesNothing() {
        Tensor noisy = g.read(total).add(g.uniform(DType.F32, 3));
        g.assign(total, noisy.mul(2));
        g.output("noisy", noisy);
        PureGraph pure = PureGraph.of(g, g.outputs());
        Map<String, NdArray> inputs = new HashMap<>(pure.stateInputs());
        inputs.put(PureGraph.RANDOM_SEED, NdArray.scalar(7L));
        inputs.put(PureGraph.RANDOM_STEP, NdArray.scalar(5L));
        Map<String, NdArray> results = pure.graph().compile().run(inputs);
        assertThat(total.snapshot()).isEqualTo(START);

        Program original = g.compile(Device.cpu(), 7);
        original.setRandomStep(5);
        assertThat(results.get("noisy")).isEqualTo(original.run(Map.of()).get("noisy"));
        assertThat(pure.stateOutputs()).map(results::get).containsExactly(total.snapshot());
    }

    @Test
    void anotherGraphMakesItsAssignments() {
        g.assign(total, g.read(total).neg());
        PureGraph pure = PureGraph.of(g, Map.of());
        assertThat(pure.assigns(total)).isTrue();
        assertThat(pure.drawsRandomNumbers()).isFalse();
        assertThatThrownBy(() -> pure.assignStates(Map.of())).hasMessageContaining("needs tensors for");

        Graph update = new Graph();
        pure.assignStates(Map.of(pure.stateOutputs().iterator().next(), update.ones(DType.F32, 3)));
        update.compile().run(Map.of());
        assertThat(total.snapshot().toFloatArray()).containsExactly(1, 1, 1);
    }

    @Test
    void anOverriddenOutputIsStillComputedThoughItsUsersGetAnInput() {
        Graph g = new Graph();
        Tensor x = g.input("x", DType.F32, 2);
        Tensor total = x.sum();
        Map<String, Tensor> outputs = Map.of("total", total, "twin", x.sum(), "shares", x.div(total));
        PureGraph pure = PureGraph.of(g, outputs, Set.of("total", "twin"));
        NdArray eight = NdArray.scalar(8f);
        Map<String, NdArray> inputs = Map.of(
                "x",
                NdArray.of(new float[] {1, 3}, 2),
                PureGraph.inputFor("total"),
                eight,
                PureGraph.inputFor("twin"),
                eight);
        assertThat(pure.graph().compile().run(inputs))
                .containsEntry("total", NdArray.scalar(4f))
                .containsEntry("twin", NdArray.scalar(4f))
                .containsEntry("shares", NdArray.of(new float[] {0.125f, 0.375f}, 2));
    }
}
