package dev.weft.spark;

import static dev.weft.spark.Features.CLASSES;
import static dev.weft.spark.Features.WIDTH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.CrossEntropyOptions;
import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Program;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.Tensor0;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.nn.Initializer;
import dev.weft.nn.Layer;
import dev.weft.nn.Linear;
import dev.weft.optim.Adam;
import dev.weft.optim.Optimizer;
import dev.weft.optim.Sgd;
import dev.weft.shape.Shape;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(Cluster.Shared.class)
class SparkTrainerTest {
    private static final double TOLERANCE = 1e-4;

    /** A classifier that also keeps running statistics, as batch normalisation does. */
    private static final class Model extends Layer {
        private final Initializer initializer = Initializer.seeded(7);
        private final Linear<?, ?> hidden = child("hidden", new Linear<>(WIDTH, 16, initializer));
        private final Linear<?, ?> head = child("head", new Linear<>(16, CLASSES, initializer));
        private final State<Tensor> runningMean = buffer("running_mean", initializer.zeros(WIDTH));
        private final State<Tensor> batches = buffer("batches", NdArray.scalar(0L));
        private final Optimizer optimizer =
                new Adam(0.02).clipGlobalNorm(1).lossScaling().build(parameters());

        Tensor0 loss(double dropout) {
            Graph g = new Graph();
            Tensor x = Features.input(g);
            g.assign(runningMean, g.read(runningMean).mul(0.9).add(x.mean(0).mul(0.1)));
            g.assign(batches, g.read(batches).add(1));
            Tensor logits = head.forward(
                    hidden.forward(x.sub(g.read(runningMean))).tanh().dropout(dropout));
            return Losses.crossEntropy(logits, g.input("label", DType.I64, Shape.of(Features.BATCH)));
        }

        /** Has a mean over the labels, one over their classes' weights, and one over all rows. */
        Tensor0 mixedLoss() {
            Tensor0 plain = loss(0);
            Map<String, Tensor> inputs = plain.graph().inputs();
            Tensor logits = head.forward(hidden.forward(inputs.get("x")));
            CrossEntropyOptions options = CrossEntropyOptions.defaults()
                    .classWeights(IntStream.range(0, CLASSES).asDoubleStream().toArray())
                    .labelSmoothing(0.1);
            Tensor weighted = Losses.crossEntropy(logits, inputs.get("label"), options);
            return weighted.mul(0.5).add(logits.square().mean()).as().add(plain);
        }
    }

    /** The oracle: the usual training step, on whole batches in this JVM. */
    private static final class OneProcess {
        private final Model model = new Model();
        private final Program program;

        OneProcess() {
            this(model -> model.loss(0));
        }

        OneProcess(Function<Model, Tensor0> objective) {
            Tensor0 loss = objective.apply(model);
            model.optimizer.minimize(loss);
            loss.graph().output("loss", loss);
            program = loss.graph().compile();
        }

        double step(LongStream rows) {
            long[] ids = rows.toArray();
            return step(ids, Features.labels(ids));
        }

        double step(long[] ids, NdArray labels) {
            return program.run(Map.of("x", Features.vectors(ids), "label", labels))
                    .get("loss")
                    .getDouble(0);
        }

        void assertMatches(Model other) {
            model.snapshot()
                    .forEach((name, expected) -> assertThat(
                                    other.snapshot().get(name).toDoubleArray())
                            .as(name)
                            .containsExactly(expected.toDoubleArray(), within(TOLERANCE)));
        }
    }

    @Test
    void stepsMatchOneProcessHoweverTheRowsAreSplit(Cluster cluster) {
        Model model = new Model();
        OneProcess local = new OneProcess();
        try (SparkTrainer trainer =
                SparkTrainer.of(cluster.spark(), model.optimizer, model.loss(0)).batchSize(7)) {
            // Uneven partitions, empty ones, and enough of them for Spark to sum in a tree.
            for (int[] split : new int[][] {{45, 2}, {2, 3}, {31, 9}}) {
                Dataset<Row> rows = Features.rows(cluster.spark().range(0, split[0], 1, split[1]));
                assertThat(trainer.step(rows)).isCloseTo(local.step(LongStream.range(0, split[0])), within(TOLERANCE));
            }
        }
        local.assertMatches(model);
    }

    @Test
    void ignoredLabelsCountForNothingHoweverTheyAreSpread(Cluster cluster) {
        Model model = new Model();
        OneProcess local = new OneProcess();
        long[] ids = LongStream.range(0, 24).toArray();
        try (SparkTrainer trainer =
                SparkTrainer.of(cluster.spark(), model.optimizer, model.loss(0)).batchSize(4)) {
            // First a partition, a batch and a part of a batch are ignored, and then all.
            for (int ignored : new int[] {15, 24}) {
                long[] labels = Features.labels(ids).toLongArray();
                Arrays.fill(labels, 0, ignored, -100);
                Dataset<Row> rows = Features.rows(cluster.spark().range(0, 24, 1, 3))
                        .selectExpr("x", "if(id < " + ignored + ", -100, label) as label");
                assertThat(trainer.step(rows)).isCloseTo(local.step(ids, NdArray.of(labels, 24)), within(TOLERANCE));
            }
        }
        local.assertMatches(model);
    }

    @Test
    void aMixedLossWithClassWeightsAndIgnoredLabelsMatchesOneProcess(Cluster cluster) {
        Model model = new Model();
        OneProcess local = new OneProcess(Model::mixedLoss);
        long[] ids = LongStream.range(0, 24).toArray();
        long[] labels = Features.labels(ids).toLongArray();
        Arrays.fill(labels, 0, 15, -100);
        Dataset<Row> rows =
                Features.rows(cluster.spark().range(0, 24, 1, 3)).selectExpr("x", "if(id < 15, -100, label) as label");
        try (SparkTrainer trainer = SparkTrainer.of(cluster.spark(), model.optimizer, model.mixedLoss())
                .batchSize(5)) {
            for (int step = 0; step < 2; step++) {
                assertThat(trainer.step(rows)).isCloseTo(local.step(ids, NdArray.of(labels, 24)), within(TOLERANCE));
            }
        }
        local.assertMatches(model);
    }

    @Test
    void anEpochMatchesOneProcessOnTheSameBatches(Cluster cluster) throws IOException {
        Model model = new Model();
        double[] losses;
        try (SparkTrainer trainer = SparkTrainer.of(cluster.spark(), model.optimizer, model.loss(0))) {
            // Partitions of 320 and 321 rows, so that only the second has an eleventh batch.
            losses = trainer.epoch(Features.rows(cluster.spark().range(0, 641, 1, 2)));
        }
        OneProcess local = new OneProcess();
        double[] expected = LongStream.rangeClosed(0, 10)
                .mapToDouble(step ->
                        local.step(LongStream.range(0, 641).filter(id -> (id < 320 ? id : id - 320) / 32 == step)))
                .toArray();
        assertThat(losses).containsExactly(expected, within(TOLERANCE));
        assertThat(losses[9]).isLessThan(losses[0]);
        local.assertMatches(model);
        assertThat(cluster.timesLogged("label, ")).as("executors that trained").hasSizeGreaterThan(1);
    }

    @Test
    void aResumedJobDrawsTheSameDropout(Cluster cluster, @TempDir Path folder) throws IOException {
        Dataset<Row> rows = Features.rows(cluster.spark().range(0, 20, 1, 2));
        Model model = new Model();
        try (SparkTrainer trainer = SparkTrainer.of(cluster.spark(), model.optimizer, model.loss(0.5), 3)) {
            trainer.step(rows);
            trainer.checkpoint(model.states()).save(folder.resolve("job"));
            double loss = trainer.step(rows);
            Map<String, NdArray> states = model.snapshot();
            trainer.checkpoint(model.states()).restore(folder.resolve("job"));
            assertThat(model.snapshot()).isNotEqualTo(states);
            assertThat(trainer.step(rows)).isEqualTo(loss);
            assertThat(model.snapshot()).isEqualTo(states);
        }
    }

    /** The loss is the mean of each run's first random number, so runs that drew alike would give equal losses. */
    @Test
    void batchesPartitionsAndStepsDrawTheirOwnNumbers(Cluster cluster) {
        State<Tensor> weight = State.of("weight", NdArray.scalar(1.0));
        Optimizer still = new Sgd(0).build(Map.of("weight", weight));
        Graph g = new Graph();
        g.input("id", DType.I64, Shape.of(Features.BATCH));
        Tensor loss = g.uniform(DType.F64, 1).sum().mul(g.read(weight));
        try (SparkTrainer trainer =
                SparkTrainer.of(cluster.spark(), still, loss).batchSize(1)) {
            double[] losses = new double[4];
            int[][] rowsAndPartitions = {{1, 1}, {2, 1}, {2, 2}, {1, 1}};
            for (int i = 0; i < losses.length; i++) {
                still.states().get("optimizer.step").set(NdArray.scalar(i < 3 ? 0L : 1L));
                losses[i] = trainer.step(cluster.spark().range(0, rowsAndPartitions[i][0], 1, rowsAndPartitions[i][1]));
            }
            assertThat(losses).doesNotHaveDuplicates();
        }
    }

    @Test
    void aStepThatFailsChangesNothing(Cluster cluster) {
        Model model = new Model();
        Map<String, NdArray> before = model.snapshot();
        try (SparkTrainer trainer = SparkTrainer.of(cluster.spark(), model.optimizer, model.loss(0))) {
            Dataset<Row> rows = Features.rows(cluster.spark().range(0, 10, 1, 2));
            assertThatThrownBy(() -> trainer.step(rows.selectExpr("x", "if(id = 7, null, label) as label")))
                    .hasMessageContaining("row 2 of partition 1: column 'label' is null");
            assertThatThrownBy(() -> trainer.step(rows.filter("false")))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("empty");
        }
        assertThat(model.snapshot()).isEqualTo(before);
        assertThat(model.optimizer.steps()).isZero();
    }

    @Test
    void refusesAGraphThatAlreadyMinimizes(Cluster cluster) {
        Model model = new Model();
        Tensor0 loss = model.loss(0);
        model.optimizer.minimize(loss);
        assertThatThrownBy(() -> SparkTrainer.of(cluster.spark(), model.optimizer, loss))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("takes the place of minimize");
    }
}
