package dev.weft.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Graph;
import dev.weft.array.NdArray;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(Cluster.Shared.class)
class UnreliableExecutorTest {
    private static final int ROWS = 4000;

    /** In the middle of a batch of the sixth partition of eight. */
    private static final long FATAL_ROW = 2750;

    /** The shuffle makes Spark repeat the partitions that the executor had finished, too. */
    @Test
    void noRowIsLostOrDoubledWhenAnExecutorIsKilled(Cluster cluster, @TempDir Path folder) throws IOException {
        Graph model = Features.classifier();
        Path victim = folder.resolve("pid");
        List<Row> scored;
        try (SparkScorer scorer = SparkScorer.of(cluster.spark(), model)) {
            Dataset<Row> job = scorer.score(Features.rows(cluster.spark().range(0, ROWS, 1, 8)))
                    .filter(waitToBeKilledOnce(victim.toString()))
                    .repartition(2);
            CompletableFuture<List<Row>> result = CompletableFuture.supplyAsync(job::collectAsList);
            Cluster.await("the fatal row", () -> Files.exists(victim) || result.isDone());
            assertThat(result).isNotDone();
            cluster.killExecutor(Long.parseLong(Files.readString(victim)));
            scored = result.join().stream()
                    .sorted(Comparator.comparingLong(row -> row.getLong(0)))
                    .toList();
        }
        long[] ids = LongStream.range(0, ROWS).toArray();
        assertThat(scored.stream().mapToLong(row -> row.getLong(0)).toArray()).isEqualTo(ids);
        NdArray expected =
                model.compile().run(Map.of("x", Features.vectors(ids))).get("p");
        assertThat(Features.floats(scored, "p")).containsExactly(expected.toFloatArray(), within(1e-5f));
    }

    private static FilterFunction<Row> waitToBeKilledOnce(String pidFile) {
        return row -> {
            if (row.getLong(0) == FATAL_ROW && !Files.exists(Path.of(pidFile))) {
                Path draft = Files.writeString(
                        Path.of(pidFile + ".tmp"),
                        Long.toString(ProcessHandle.current().pid()));
                Files.move(draft, Path.of(pidFile));
                Thread.sleep(Long.MAX_VALUE);
            }
            return true;
        };
    }
}
