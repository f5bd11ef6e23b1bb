package dev.weft.benchmarks;

import static dev.weft.array.DType.F32;

import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.ScanStep;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The time to compile a scan, which should not depend on its length, and to run one whose step does next to nothing. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 8, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(value = 1, jvmArgsAppend = "--add-modules=jdk.incubator.vector")
public class ScanScaling {
    private static final int WIDTH = 32;
    private static final int GATES = 4;
    private static final int FEW = 4;

    @Param({"10000", "10"})
    public int steps;

    private Runnable smallScan = () -> {};

    @Setup
    public void compileSmallScan() {
        Graph g = new Graph();
        Tensor xs = g.input("xs", F32, steps, FEW);
        g.output(
                "ys",
                g.scan(
                                g.zeros(F32, FEW),
                                xs,
                                (h, x) -> new ScanStep<>(h.mul(0.5).add(x), h))
                        .output());
        Program program = g.compile();
        Map<String, NdArray> inputs = Map.of("xs", NdArray.zeros(F32, steps, FEW));
        Map<String, NdArray> outputs = program.allocateOutputs(inputs);
        smallScan = () -> program.runInto(inputs, outputs);
    }

    @Benchmark
    public void run() {
        smallScan.run();
    }

    @Benchmark
    public Program compileLstm() {
        Graph g = new Graph();
        Tensor weights = g.constant(NdArray.zeros(F32, 2 * WIDTH, GATES * WIDTH));
        Tensor zeros = g.zeros(F32, 1, WIDTH);
        ScanStep<List<Tensor>, Tensor> all =
                g.scan(List.of(zeros, zeros), g.input("xs", F32, steps, 1, WIDTH), (state, x) -> {
                    List<Tensor> gates =
                            Tensor.concat(1, x, state.get(0)).matmul(weights).split(1, GATES);
                    Tensor cell = gates.get(0)
                            .sigmoid()
                            .mul(state.get(1))
                            .add(gates.get(1).sigmoid().mul(gates.get(2).tanh()));
                    Tensor hidden = gates.get(3).sigmoid().mul(cell.tanh());
                    return new ScanStep<>(List.of(hidden, cell), hidden);
                });
        g.output("ys", all.output());
        return g.compile();
    }
}
