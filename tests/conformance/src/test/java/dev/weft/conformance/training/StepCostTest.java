package dev.weft.conformance.training;

import static dev.weft.array.DType.F16;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I32;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Recomputation;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.cpu.internal.CpuBackend;
import dev.weft.cpu.internal.CpuOptions;
import dev.weft.cpu.internal.step.Tiering;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.plan.Lowering;
import dev.weft.internal.plan.Plan;
import dev.weft.internal.schedule.Step;
import dev.weft.nn.Initializer;
import dev.weft.nn.Layer;
import dev.weft.nn.Mode;
import dev.weft.optim.Adam;
import dev.weft.optim.NonFinite;
import dev.weft.optim.OptimizerBuilder;
import dev.weft.optim.Sgd;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What a training step costs besides arithmetic: launches and memory. */
class StepCostTest {
    @Test
    void adamTakesOneKernelToCheckEachGradientAndOneToUpdateEachParameter() {
        for (Adam settings :
                List.of(new Adam(0.1), new Adam(0.1).weightDecay(0.1), new Adam(0.1).decoupledWeightDecay(0.1))) {
            Layer model = new Models.Transformer(Initializer.seeded(0));
            Graph g = new Graph();
            Map<String, Tensor> gradients = new HashMap<>();
            model.parameters().forEach((name, state) -> gradients.put(name, g.input(name, F32, state.shape())));
            settings.build(model.parameters()).apply(gradients);

            List<Step> steps = Lowering.of((IrGraph) g.source()).steps();
            assertThat(steps).hasSizeLessThanOrEqualTo(2 * gradients.size());
            assertThat(steps.subList(0, steps.size() - gradients.size()))
                    .flatMap(Step::writes)
                    .allMatch(value -> value.node().rank() == 0);
        }
    }

    @Test
    void anActivationKeepsOnlyItsArgumentForItsGradient() {
        for (UnaryOperator<Tensor> activation :
                List.<UnaryOperator<Tensor>>of(Tensor::gelu, Tensor::fastGelu, Tensor::silu)) {
            Graph g = new Graph();
            Tensor x = g.input("x", F32, 64, 16);
            Tensor y = activation.apply(x.matmul(g.input("up", F32, 16, 100))).matmul(g.input("down", F32, 100, 16));
            g.output("gradient", g.grad(y.square().sum(), x));

            assertThat(Lowering.of((IrGraph) g.source()).steps())
                    .flatMap(Step::writes)
                    .filteredOn(value -> value.count().is(64 * 100))
                    .as("the argument, the result and the argument's gradient")
                    .hasSize(3);
        }
    }

    @Test
    void aStepOnATableTouchesNoMoreThanItsRows() {
        List<OptimizerBuilder<?>> sparse = List.of(
                new Sgd(0.1),
                new Sgd(0.1).clipGlobalNorm(1).lossScaling(),
                new Adam(0.1).lazy(),
                new Adam(0.1).lazy().decoupledWeightDecay(0.1).onNonFinite(NonFinite.APPLY),
                new Adam(0.1).lazy().weightDecay(0.1).clipGlobalNorm(1).onNonFinite(NonFinite.SKIP));
        for (OptimizerBuilder<?> settings : sparse) {
            for (Dim<?> batch : List.of(Dim.of(1), Dim.of(16), Dim.dynamic("batch"))) {
                assertThat(tableSizedWork(settings, batch))
                        .as("settings %d, batch %s", sparse.indexOf(settings), batch)
                        .isZero();
            }
        }
        assertThat(tableSizedWork(new Sgd(0.1).momentum(0.9), Dim.of(16))).isPositive();
    }

    /** Counts the spare buffers as long as a table, in a step that looks up rows twice, once in 16 bits, and a bias. */
    private static long tableSizedWork(OptimizerBuilder<?> settings, Dim<?> batch) {
        long rows = 5000;
        State<Tensor> table = State.of("table", NdArray.zeros(F32, rows, 4));
        State<Tensor> bias = State.of("bias", NdArray.zeros(F32, rows));
        State<Tensor> head = State.of("head", NdArray.zeros(F32, 4));
        Graph g = new Graph();
        Tensor users = g.input("users", I32, Shape.of(batch));
        Tensor items = g.input("items", I32, Shape.of(batch));
        Tensor pairs = g.read(table)
                .gather(0, users)
                .mul(g.read(table).cast(F16).gather(0, items).cast(F32));
        Tensor loss = pairs.mul(g.read(head))
                .sum(1)
                .add(g.read(bias).gather(0, items))
                .square()
                .mean();
        settings.build(Map.of("table", table, "bias", bias, "head", head)).minimize(loss);
        g.output("loss", loss);
        return scratchSizes(g).filter(size -> size >= rows).count();
    }

    @Test
    void aRecomputedBlockKeepsOnlyItsInputAndItsGradients() {
        long input = 512 * 16;
        long gradients = 2 * 16 * 64;
        assertThat(scratchOfBlocks(8, true) - scratchOfBlocks(4, true)).isLessThan(4 * (input + 2 * gradients));
        assertThat(scratchOfBlocks(8, false) - scratchOfBlocks(4, false)).isGreaterThan(4 * 10 * input);
    }

    private static long scratchOfBlocks(int count, boolean recomputed) {
        Graph g = new Graph();
        Map<String, State<Tensor>> weights = new HashMap<>();
        Tensor x = g.input("x", F32, 512, 16);
        for (int i = 0; i < count; i++) {
            Tensor up = g.read(weights.computeIfAbsent("up" + i, name -> State.of(name, NdArray.zeros(F32, 16, 64))));
            Tensor down =
                    g.read(weights.computeIfAbsent("down" + i, name -> State.of(name, NdArray.zeros(F32, 64, 16))));
            Tensor input = x;
            Supplier<Tensor> block =
                    () -> input.add(input.matmul(up).gelu().dropout(0.1).matmul(down));
            x = recomputed ? Recomputation.of(g, block) : block.get();
        }
        new Sgd(0.1).build(weights).minimize(x.square().mean());
        return scratchSizes(g).sum();
    }

    private static LongStream scratchSizes(Graph g) {
        return Lowering.of((IrGraph) g.source()).plan().slots().stream()
                .filter(slot -> slot.role() == Plan.Role.SCRATCH)
                .mapToLong(slot -> slot.counts().stream()
                        .mapToLong(count -> count.evaluate(name -> 16))
                        .max()
                        .orElse(0));
    }

    /** On the first tier alone, as the promoter holds memory for its trials whenever they happen to run. */
    @Test
    void warmStepsAllocateLittleAndKeepNothing() {
        try (Trainee trainee = new Trainee(
                "perceptron",
                Models.Perceptron::new,
                F32,
                new Adam(1e-3),
                (model, x) -> model.logits(x.dropout(0.1), Mode.TRAINING),
                Device.of(new CpuBackend(CpuOptions.defaults().withTiering(Tiering.FIRST_ONLY))))) {
            Map<String, NdArray> outputs = trainee.program.allocateOutputs(trainee.batch);
            Runnable tenThousandSteps = () -> {
                for (int step = 0; step < 10_000; step++) {
                    trainee.optimizer.setLearningRate(1.0 / (1000 + step));
                    trainee.program.runInto(trainee.batch, outputs);
                }
            };
            tenThousandSteps.run();
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            long liveBefore = liveBytes();
            long allocatedBefore = threads.getCurrentThreadAllocatedBytes();
            tenThousandSteps.run();
            assertThat((threads.getCurrentThreadAllocatedBytes() - allocatedBefore) / 10_000)
                    .isLessThan(64 * 1024);
            assertThat(liveBytes() - liveBefore).isLessThan(1 << 20);
        }
    }

    private static long liveBytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
