package dev.weft.spark;

import dev.weft.AbstractTensor;
import dev.weft.State;
import dev.weft.error.InvalidInputException;
import dev.weft.optim.Checkpoint;
import dev.weft.optim.Optimizer;
import dev.weft.spark.internal.Batching;
import dev.weft.spark.internal.Example;
import dev.weft.spark.internal.GradientTask;
import dev.weft.spark.internal.RowReader;
import dev.weft.spark.internal.ShippedGraph;
import dev.weft.spark.internal.SplitStep;
import dev.weft.spark.internal.WeightedSums;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;

/**
 * Synchronous data-parallel training. In each step the executors get the present parameters and compute gradients,
 * Spark sums those, and the optimiser updates the model's states in this JVM. A step that fails changes nothing.
 *
 * <p>Each input of the loss's graph is read from the column of its name. A row that is null there, or has the wrong
 * size, fails the step. One thread at a time may train.
 */
public final class SparkTrainer implements AutoCloseable {
    private final JavaSparkContext context;
    private final SplitStep step;
    private final Broadcast<ShippedGraph> gradientGraph;
    private final @Nullable Broadcast<ShippedGraph> divisorGraph;
    private final int batchSize;

    private SparkTrainer(
            JavaSparkContext context,
            SplitStep step,
            Broadcast<ShippedGraph> gradientGraph,
            @Nullable Broadcast<ShippedGraph> divisorGraph,
            int batchSize) {
        this.context = context;
        this.step = step;
        this.gradientGraph = gradientGraph;
        this.divisorGraph = divisorGraph;
        this.batchSize = batchSize;
    }

    /** As {@link #of(SparkSession, Optimizer, AbstractTensor, long)}, with the random seed 0. */
    public static SparkTrainer of(SparkSession spark, Optimizer optimizer, AbstractTensor<?> loss) {
        return of(spark, optimizer, loss, 0);
    }

    /**
     * Prepares to lower a loss. This takes the place of {@link Optimizer#minimize}.
     *
     * @param loss a mean over the rows, which the first axis of every input counts, or over the labels that {@code
     *     crossEntropy} does not ignore; or a sum of multiples of such means
     * @param seed decides the random numbers, such as dropout's, which differ from batch to batch
     */
    public static SparkTrainer of(SparkSession spark, Optimizer optimizer, AbstractTensor<?> loss, long seed) {
        SplitStep step = new SplitStep(optimizer, loss, seed);
        return new SparkTrainer(
                JavaSparkContext.fromSparkContext(spark.sparkContext()),
                step,
                ShippedGraph.broadcast(spark, step.gradientGraph()),
                step.divisorGraph()
                        .map(graph -> ShippedGraph.broadcast(spark, graph))
                        .orElse(null),
                Batching.USUAL_SIZE);
    }

    /**
     * Returns a view of this trainer that gives the graph at most this many rows at a time. The default is 32. Views
     * share everything else, so closing one closes all.
     */
    public SparkTrainer batchSize(int rows) {
        return new SparkTrainer(context, step, gradientGraph, divisorGraph, Batching.checkSize(rows));
    }

    /** Takes one step along the gradient over all these rows, and returns their mean loss from before it. */
    public double step(Dataset<?> rows) {
        if (divisorGraph == null) {
            return takeStep(batches(rows));
        }
        // Both passes must see the same rows, which a sample need not give twice.
        JavaRDD<List<Example>> batches = batches(rows).persist(StorageLevel.MEMORY_AND_DISK());
        try {
            return takeStep(batches);
        } finally {
            batches.unpersist(false);
        }
    }

    /**
     * Goes once through the rows. Each step takes the next batch from every partition that has one left, so the
     * partitions should be shuffled and of about equal size.
     *
     * @return each step's loss
     */
    public double[] epoch(Dataset<?> rows) {
        JavaRDD<List<Example>> batches = batches(rows).persist(StorageLevel.MEMORY_AND_DISK());
        try {
            int steps = batches.mapPartitions(
                            all -> List.of(Batching.count(all)).iterator())
                    .fold(0, Math::max);
            double[] losses = new double[steps];
            for (int i = 0; i < steps; i++) {
                int position = i;
                losses[i] = takeStep(batches.mapPartitions(all -> Batching.only(position, all)));
            }
            return losses;
        } finally {
            batches.unpersist(false);
        }
    }

    /** Returns what saves and restores this job between steps, given the model's states. */
    public Checkpoint checkpoint(Map<String, ? extends State<?>> model) {
        return step.checkpoint(model);
    }

    /** Removes the graph from the executors. The states keep their values. This is optional. */
    @Override
    public void close() {
        ShippedGraph.destroy(gradientGraph);
        if (divisorGraph != null) {
            ShippedGraph.destroy(divisorGraph);
        }
    }

    private JavaRDD<List<Example>> batches(Dataset<?> rows) {
        RowReader reader = RowReader.of(step.signature(), rows.schema());
        int size = batchSize; // The function must not capture this trainer.
        return rows.queryExecution().toRdd().toJavaRDD().mapPartitions(all -> Batching.consecutive(reader, all, size));
    }

    private double takeStep(JavaRDD<List<Example>> batches) {
        Broadcast<Map<String, Object>> states = context.broadcast(step.stateValues());
        try {
            GradientTask task = nextTask(batches, states);
            Broadcast<ShippedGraph> graph = gradientGraph;
            return step.update(total(batches, all -> task.sum(graph.value().program(), states.value(), all)));
        } finally {
            states.destroy();
        }
    }

    private GradientTask nextTask(JavaRDD<List<Example>> batches, Broadcast<Map<String, Object>> states) {
        GradientTask task = step.nextTask();
        Broadcast<ShippedGraph> graph = divisorGraph;
        return graph == null
                ? task
                : task.withDivisors(
                        total(batches, all -> task.sumDivisors(graph.value().program(), states.value(), all)));
    }

    private static WeightedSums total(
            JavaRDD<List<Example>> batches, Function<Iterator<List<Example>>, WeightedSums> ofPartition) {
        WeightedSums sums = batches.mapPartitions(
                        all -> List.of(ofPartition.call(all)).iterator())
                .treeAggregate(new WeightedSums(), WeightedSums::add, WeightedSums::add);
        if (sums.isEmpty()) {
            throw new InvalidInputException("a training step needs at least one row, but the dataset is empty");
        }
        return sums;
    }
}
