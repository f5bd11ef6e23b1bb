package dev.weft.conformance.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.conformance.random.Values;
import dev.weft.cpu.internal.CpuOptions;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.reference.Interpreter;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/** Graphs of values so small that no sum rounds, so that the results must equal the reference's. */
abstract class ExactGraphs {
    final Graph graph = new Graph();
    final Map<String, NdArray> inputs = new HashMap<>();
    final SplittableRandom random = new SplittableRandom(1);

    static CpuOptions threaded(int bits) {
        return CpuOptions.defaults().withVectorBits(bits).withThreads(3).withWorkPerThread(1);
    }

    Tensor input(DType type, long... shape) {
        String name = "x" + inputs.size();
        inputs.put(name, Values.SMALL.draw(random, type, shape));
        return graph.input(name, type, shape);
    }

    Tensor constant(DType type, long... shape) {
        return graph.constant(Values.SMALL.draw(random, type, shape));
    }

    void assertAgreesOn(CpuOptions options) {
        try (Program program = graph.compile(CpuDevices.of(options))) {
            assertAgrees(program);
        }
    }

    /** Only a second run knows which block of constants comes next, and reads ahead in it. */
    void assertAgrees(Program program) {
        Map<String, NdArray> expected = Interpreter.run((IrGraph) graph.source(), inputs);
        assertThat(program.run(inputs)).isEqualTo(expected);
        assertThat(program.run(inputs)).isEqualTo(expected);
    }
}
