package dev.weft.spark;

import dev.weft.Graph;
import dev.weft.TensorSpec;
import dev.weft.error.InvalidInputException;
import dev.weft.spark.internal.AppendedColumns;
import dev.weft.spark.internal.Batching;
import dev.weft.spark.internal.RowSignature;
import dev.weft.spark.internal.Scoring;
import dev.weft.spark.internal.ShippedGraph;
import java.util.List;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Applies a graph to every row of a {@code Dataset}. Each input is read from the column of its name, and each output
 * becomes a new column. The first axis of all of them counts rows, which the graph must treat independently.
 *
 * <p>The graph is broadcast once and compiled once on each executor, however many datasets it scores. A scorer is
 * immutable. Its settings return views that share the broadcast, so closing one closes all.
 */
public final class SparkScorer implements AutoCloseable {
    private final Broadcast<ShippedGraph> graph;
    private final RowSignature signature;
    private final int batchSize;
    private final @Nullable String reasonColumn;

    private SparkScorer(
            Broadcast<ShippedGraph> graph, RowSignature signature, int batchSize, @Nullable String reasonColumn) {
        this.graph = graph;
        this.signature = signature;
        this.batchSize = batchSize;
        this.reasonColumn = reasonColumn;
    }

    /**
     * Broadcasts a graph, with the values that its states have now.
     *
     * @throws InvalidInputException if the graph has no axis of rows, assigns state or draws random numbers
     */
    public static SparkScorer of(SparkSession spark, Graph graph) {
        RowSignature signature = Scoring.signatureOf(graph);
        return new SparkScorer(ShippedGraph.broadcast(spark, graph.freeze()), signature, Batching.USUAL_SIZE, null);
    }

    /** Returns a scorer that gives the graph at most this many rows at a time. The default is 32. */
    public SparkScorer batchSize(int rows) {
        return new SparkScorer(graph, signature, Batching.checkSize(rows), reasonColumn);
    }

    /**
     * Returns a scorer that reads an input from other columns than the one of its name.
     *
     * @param columns one column, or one for each value in a row of the input, in the model's order
     */
    public SparkScorer columns(String input, String... columns) {
        return new SparkScorer(graph, signature.withColumns(input, List.of(columns)), batchSize, reasonColumn);
    }

    /**
     * Says whether a null among floats or text is a missing value, which the graph gets as NaN or as its own word for one,
     * or makes a bad row. By default it is a missing value where an input {@linkplain TensorSpec#takesMissingValues takes those}.
     */
    public SparkScorer nullsAreMissing(boolean missing) {
        return new SparkScorer(graph, signature.withNullsMissing(missing), batchSize, reasonColumn);
    }

    /**
     * Returns a scorer for which a bad row does not fail the job. Such a row gets null outputs, and a further column of
     * this name says why; for the other rows that column is null.
     *
     * <p>A row is bad if an input holds a null that is no missing value, has the wrong size, or has a value that the graph refuses.
     */
    public SparkScorer keepBadRows(String reasonColumn) {
        return new SparkScorer(graph, signature, batchSize, reasonColumn);
    }

    /**
     * Returns the rows, in their order and partitions, with all their columns and then the outputs. As after {@code
     * withColumn}, the dataset's own columns refer to the result too. As with any transformation, nothing runs before an action.
     *
     * @throws InvalidInputException if an input's column is missing or of the wrong type, or an output's name is taken
     */
    public Dataset<Row> score(Dataset<?> data) {
        Scoring scoring = Scoring.of(signature, data.schema(), batchSize, reasonColumn);
        Broadcast<ShippedGraph> shipped = graph; // The function must not capture this scorer.
        return AppendedColumns.of(
                data, scoring.schema(), rows -> scoring.apply(shipped.value().program(), rows));
    }

    /**
     * Removes the graph from the executors, after which the datasets of {@link #score} cannot be computed. This is
     * optional, as Spark does the same once the scorer and those datasets are garbage.
     */
    @Override
    public void close() {
        ShippedGraph.destroy(graph);
    }
}
