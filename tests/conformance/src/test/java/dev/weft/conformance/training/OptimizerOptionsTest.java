package dev.weft.conformance.training;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.CrossEntropyOptions;
import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Program;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.cpu.internal.CpuBackend;
import dev.weft.cpu.internal.CpuOptions;
import dev.weft.cpu.internal.step.Tiering;
import dev.weft.nn.BatchNorm;
import dev.weft.nn.Initializer;
import dev.weft.nn.Mode;
import dev.weft.optim.Adam;
import dev.weft.optim.Checkpoint;
import dev.weft.optim.LearningRateSchedule;
import dev.weft.optim.NonFinite;
import dev.weft.optim.Optimizer;
import dev.weft.optim.ParameterGroup;
import dev.weft.optim.Sgd;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What PyTorch is no oracle for: resuming, refusals, and the edges of sparse steps. */
class OptimizerOptionsTest {
    /** Two weights that take turns, each with its own optimiser and program. */
    private static final class Rivals {
        private final State<Tensor> first = State.of("first", NdArray.of(new float[] {1, -2, 3}, 3));
        private final State<Tensor> second = State.of("second", NdArray.of(new float[] {2, 1, 0}, 3));
        private final Map<String, State<Tensor>> model = Map.of("first", first, "second", second);
        private final Optimizer one = new Adam(0.1)
                .accumulate(2)
                .schedule(LearningRateSchedule.cosine(1, 6))
                .build(Map.of("first", first));
        private final Optimizer other = new Sgd(0.1)
                .momentum(0.9)
                .group(ParameterGroup.of("all", name -> true).learningRate(0.01))
                .build(Map.of("second", second));
        private final List<Program> programs = List.of(step(one, 3), step(other, 4));
        private final Checkpoint checkpoint = new Checkpoint(model, Map.of("one", one, "other", other), programs);

        private Program step(Optimizer optimizer, long seed) {
            Graph g = new Graph();
            optimizer.minimize(
                    g.read(first).sub(g.read(second)).dropout(0.3).square().sum());
            return g.compile(Device.cpu(), seed);
        }

        Map<String, NdArray> train(int rounds) {
            IntStream.range(0, rounds).forEach(round -> programs.forEach(program -> program.run(Map.of())));
            return State.snapshotAll(model);
        }
    }

    @Test
    void twoOptimisersResumeInMidScheduleAndMidAccumulation(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("job.safetensors");
        Rivals through = new Rivals();
        through.train(5);
        through.other.setLearningRate("all", 0.02);
        through.checkpoint.save(file);
        Rivals resumed = new Rivals();
        resumed.checkpoint.restore(file);
        assertThat(resumed.one.accumulatedRuns()).isEqualTo(1);
        assertThat(resumed.other.learningRate("all")).isEqualTo(0.02);
        assertThat(resumed.train(4)).isEqualTo(through.train(4));
        assertThatThrownBy(() -> new Checkpoint(resumed.model, resumed.one, resumed.programs.get(0)).restore(file))
                .hasMessageContaining("2 programs");
    }

    @Test
    void aWarmUpRisesAndStays() {
        State<Tensor> weight = State.of("weight", NdArray.scalar(1f));
        Optimizer optimizer =
                new Sgd(0.5).schedule(LearningRateSchedule.warmUp(2)).build(Map.of("weight", weight));
        Graph g = new Graph();
        optimizer.minimize(g.read(weight));
        g.output("rate", optimizer.learningRate(g));
        Program step = g.compile();
        assertThat(IntStream.range(0, 4)
                        .mapToDouble(i -> step.run(Map.of()).get("rate").getDouble(0)))
                .containsExactly(0.0, 0.25, 0.5, 0.5);
        assertThat(weight.snapshot()).isEqualTo(NdArray.scalar(-0.25f));
    }

    @Test
    void aSkippedStepLeavesTheRunningValuesFinite() {
        BatchNorm norm = new BatchNorm(1, Initializer.seeded(0));
        Graph g = new Graph();
        Tensor loss =
                norm.forward(g.input("x", F32, 2, 1), Mode.TRAINING).square().sum();
        new Sgd(0.1).onNonFinite(NonFinite.SKIP).build(norm.parameters()).minimize(loss);
        g.compile().run(Map.of("x", NdArray.of(new float[] {1, Float.NaN}, 2, 1)));
        assertThat(norm.snapshot().values()).allMatch(values -> Double.isFinite(values.getDouble(0)));
    }

    @Test
    void generatedCodeUpdatesJustTheRowsOfALargeTable() {
        int rows = 110_000;
        int width = 20;
        float[] expected = new float[rows * width];
        IntStream.range(0, expected.length).forEach(i -> expected[i] = i % 1024);
        State<Tensor> table = State.of("table", NdArray.of(expected, rows, width));
        Graph g = new Graph();
        Tensor found = g.read(table).gather(0, g.input("ids", I32, Shape.of(Dim.dynamic("batch"))));
        new Sgd(0.5).build(Map.of("table", table)).minimize(found.sum());
        g.output("found", found);
        Program step = g.compile(Device.of(new CpuBackend(CpuOptions.defaults().withTiering(Tiering.SECOND_ONLY))));
        for (int count : new int[] {0, 1, 77}) {
            int[] ids = new SplittableRandom(count).ints(count, -5, 5).toArray();
            NdArray looked = step.run(Map.of("ids", NdArray.of(ids, count))).get("found");
            int[] places = IntStream.range(0, count * width)
                    .map(i -> Math.floorMod(ids[i / width], rows) * width + i % width)
                    .toArray();
            assertThat(looked.toDoubleArray())
                    .containsExactly(
                            IntStream.of(places).mapToDouble(i -> expected[i]).toArray(), within(0.0));
            IntStream.of(places).forEach(i -> expected[i] -= 0.5f);
        }
        assertThat(table.snapshot()).isEqualTo(NdArray.of(expected, rows, width));
    }

    @Test
    void mistakesAreRefusedByName() {
        Map<String, State<Tensor>> model = Map.of("weight", State.of("weight", NdArray.scalar(1f)));
        assertThatThrownBy(() -> new Sgd(1)
                        .group(ParameterGroup.of("head", "head"::equals))
                        .build(model))
                .hasMessageContainingAll("'head' has no parameter", "weight");
        assertThatThrownBy(() -> new Sgd(1).build(model).setLearningRate("head", 1))
                .hasMessageContaining("no group 'head'");
        assertThatThrownBy(() -> new Adam(1).lazy().accumulate(2).build(model)).hasMessageContaining("accumulate");
        assertThatThrownBy(() -> LearningRateSchedule.linear(100, 10)).hasMessageContainingAll("100", "total of 10");
        Graph g = new Graph();
        CrossEntropyOptions two = CrossEntropyOptions.defaults().classWeights(1, 2);
        assertThatThrownBy(() -> Losses.crossEntropy(g.input("logits", F32, 4, 3), g.input("labels", I32, 4), two))
                .hasMessageContaining("one for each class");
    }
}
