package dev.weft.conformance;

import static dev.weft.array.DType.F16;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Program;
import dev.weft.ScanStep;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.nn.Initializer;
import dev.weft.nn.Layer;
import dev.weft.nn.Linear;
import dev.weft.optim.Sgd;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;

/** Evaluating, watching and the checking mode. */
public abstract class DebuggingConformance extends Conformance {
    private static final float INFINITY = Float.POSITIVE_INFINITY;

    private static final class Block extends Layer {
        private final Linear<?, ?> linear = child("linear", new Linear<>(2, 2, Initializer.seeded(0)));

        Tensor forward(Tensor x) {
            return linear.forward(x.sqrt()).abs().neg();
        }
    }

    private static final class Stack extends Layer {
        private final List<Block> blocks = List.of(child("blocks.0", new Block()), child("blocks.1", new Block()));

        Tensor forward(Tensor x) {
            Tensor hidden = x;
            for (Block block : blocks) {
                hidden = block.forward(hidden);
            }
            return hidden;
        }
    }

    @Test
    void evaluatesATensorFromWhatItNeedsAlone() {
        Graph g = new Graph();
        State<Tensor> total = State.of("total", floats(10, 20));
        Tensor sum = g.input("x", F32, 2).add(g.read(total));
        Tensor labels = g.input("labels", I32).untyped().add(1);
        g.assign(total, sum);
        g.output("loss", Losses.crossEntropy(sum, labels));

        assertThat(sum.evaluate(Map.of("x", floats(1, 2)), device())).isEqualTo(floats(11, 22));
        assertThat(labels.evaluate(Map.of("x", floats(1, 2), "labels", NdArray.scalar(7)), device()))
                .isEqualTo(NdArray.scalar(8));
        assertThat(total.snapshot()).isEqualTo(floats(10, 20));
        assertThat(g.outputNames()).containsExactly("loss");
    }

    @Test
    void aWatchGetsEachRunsValueAndLeavesTheOutputsAlone() {
        List<NdArray> seen = new ArrayList<>();
        Graph g = new Graph();
        g.output("y", g.input("x", F32, 2).mul(2).watch(seen::add).add(1));
        try (Program program = g.compile(device())) {
            assertThat(program.run(Map.of("x", floats(1, 2)))).isEqualTo(Map.of("y", floats(3, 5)));
            Map<String, NdArray> outputs = program.allocateOutputs(Map.of("x", floats(3, 4)));
            program.runInto(Map.of("x", floats(3, 4)), outputs);

            assertThat(outputs).isEqualTo(Map.of("y", floats(7, 9)));
            assertThat(program.outputs()).containsOnlyKeys("y");
            assertThat(seen).containsExactly(floats(2, 4), floats(6, 8));
        }
    }

    @Test
    void namesTheFirstOperationWithItsLayerAndLine() {
        assertFinding(new Stack()::forward, 1, 2)
                .hasMessageMatching("sqrt: the result f32\\[2] has a NaN, in layer 'blocks.1'"
                        + " at DebuggingConformance\\$Block.forward\\(DebuggingConformance.java:\\d+\\)");
    }

    @Test
    void namesTheOperationThatAGradientComesFromAndChangesNoWeight() {
        State<Tensor> weight = State.of("weight", floats(0, 4));
        UnaryOperator<Tensor> step = x -> {
            Tensor loss = x.graph().read(weight).sqrt().mul(x).sum();
            new Sgd(0.1).build(Map.of("weight", weight)).minimize(loss);
            return loss;
        };

        assertFinding(step, 1, 1).hasMessageStartingWith("the gradient of sqrt: the result f32[2] has +infinity, at ");
        assertThat(weight.snapshot()).isEqualTo(floats(0, 4));
    }

    @Test
    void findsFaultsInInputsInCastsAndInTheRoundsOfALoop() {
        assertFinding(Tensor::neg, 1, Float.NaN).hasMessage("input 'x': the value f32[2] has a NaN");
        assertFinding(x -> x.cast(F16), 1, -1e5f).hasMessageStartingWith("cast: the result f16[2] has -infinity");
        assertFinding(
                        x -> x.graph()
                                .scan(x, x.graph().arange(3), (h, round) -> new ScanStep<>(h.exp(), List.of()))
                                .carried(),
                        0,
                        2)
                .hasMessageStartingWith("exp: the result f32[2] has +infinity");
    }

    @Test
    void allowsMasksAndWhatAChoiceDiscards() {
        Graph g = new Graph();
        Tensor x = g.input("x", F32, 2);
        g.output("filled", x.maskedFill(x.eq(0), -INFINITY).mul(2));
        g.output("soft", x.log().add(g.input("mask", F32, 2)).softmax(0));
        g.output("chosen", x.gt(0).choose(x.sub(1).sqrt(), 5));
        try (Program program = g.compile(device().checkFinite())) {
            assertThat(program.run(Map.of("x", floats(0, 1), "mask", floats(-INFINITY, 0))))
                    .isEqualTo(Map.of("filled", floats(-INFINITY, 2), "soft", floats(0, 1), "chosen", floats(5, 0)));
            assertThatThrownBy(() -> program.run(Map.of("x", floats(0, 1), "mask", floats(0, -INFINITY))))
                    .hasMessageStartingWith("softmax: the result f32[2] has a NaN that comes from an infinity");
        }
    }

    private AbstractThrowableAssert<?, ?> assertFinding(UnaryOperator<Tensor> function, float... input) {
        Graph g = new Graph();
        g.output("y", function.apply(g.input("x", F32, input.length)));
        try (Program program = g.compile(device().checkFinite())) {
            return assertThatThrownBy(() -> program.run(Map.of("x", floats(input))))
                    .isInstanceOf(BadRequestException.class);
        }
    }

    private static NdArray floats(float... values) {
        return NdArray.of(values, values.length);
    }
}
