package dev.weft.conformance.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.ScanStep;
import dev.weft.Tensor;
import dev.weft.array.BlockFormat;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.array.QuantisedArray;
import dev.weft.conformance.ControlFlowConformance;
import dev.weft.conformance.random.Values;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

class CpuControlFlowTest extends ControlFlowConformance {
    @Test
    void bodiesShareOneCopyOfAWeight() {
        NdArray matrix = Values.ORDINARY.draw(new SplittableRandom(0), DType.F32, 256, 256);
        QuantisedArray blocks = QuantisedArray.quantise(BlockFormat.Q8_0, matrix);
        for (boolean quantised : List.of(false, true)) {
            Graph g = new Graph();
            Tensor weights = (quantised ? g.constant(blocks) : g.constant(matrix)).transpose();
            Tensor x = g.input("x", DType.F32, 1, 256);
            g.output("written out", x.matmul(weights).matmul(weights));
            g.output(
                    "looped",
                    g.cond(
                            g.input("twice", DType.BOOL),
                            () -> g.scan(x, g.arange(2), (h, i) -> new ScanStep<>(h.matmul(weights), List.of()))
                                    .carried(),
                            () -> x.matmul(weights)));
            Program program = g.compile(device());
            Map<String, NdArray> results = program.run(Map.of(
                    "x",
                    Values.ORDINARY.draw(new SplittableRandom(1), DType.F32, 1, 256),
                    "twice",
                    NdArray.scalar(true)));
            assertThat(results.get("looped")).isEqualTo(results.get("written out"));
            assertThat(program.statistics().weightBytes()).isLessThan(256 * 256 * (quantised ? 2 : 5));
        }
    }

    /** Two weights meet one kernel, each changes between the rounds of an outer loop, and the caller's array between runs. */
    @Test
    void panelsThatALoopKeepsAreThoseOfItsPresentWeights() {
        Graph g = new Graph();
        Tensor x = g.input("x", DType.F32, 7, 400);
        Tensor pairs = g.input("pairs", DType.F32, 2, 400, 400);
        Tensor other = g.input("other", DType.F32, 400, 400);
        BiFunction<Tensor, Tensor, Tensor> step =
                (h, weights) -> h.matmul(weights).sin().matmul(other).sin();
        g.output(
                "looped",
                g.scan(
                                x,
                                pairs,
                                (outer, weights) -> new ScanStep<>(
                                        g.scan(
                                                        outer,
                                                        g.arange(2),
                                                        (h, i) -> new ScanStep<>(step.apply(h, weights), List.of()))
                                                .carried(),
                                        List.of()))
                        .carried());
        Tensor written = x;
        for (int round = 0; round < 4; round++) {
            written = step.apply(written, pairs.select(0, round / 2));
        }
        g.output("written out", written);
        SplittableRandom random = new SplittableRandom(0);
        Map<String, NdArray> inputs = Map.of(
                "x", Values.ORDINARY.draw(random, DType.F32, 7, 400),
                "pairs", Values.ORDINARY.draw(random, DType.F32, 2, 400, 400),
                "other", Values.ORDINARY.draw(random, DType.F32, 400, 400));
        try (Program program = g.compile(device())) {
            for (int run = 0; run < 2; run++) {
                ((float[]) inputs.get("other").data())[run] += 1;
                Map<String, NdArray> results = program.run(inputs);
                assertThat(results.get("looped")).isEqualTo(results.get("written out"));
            }
        }
    }

    @Override
    protected Device device() {
        return CpuDevices.USUAL;
    }
}
