package dev.weft.spark;

import static dev.weft.spark.ClusterDaemons.CORES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.array.NdArray;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * MiniLM on two executors of one core, against two local threads, in alternation. Spark's time is that of the whole
 * query, planning included. Surefire runs this class only when it is named with {@code -Dtest}.
 */
@ExtendWith(Cluster.Shared.class)
class ThroughputBenchmark {
    private static final int TOKENS = 64;
    private static final int BATCH = 32;
    private static final int BATCHES_PER_CORE = 6;
    private static final int ROWS = CORES * BATCHES_PER_CORE * BATCH;
    private static final int WARM_UP_ROUNDS = 2;
    private static final int ROUNDS = 5;

    @Test
    void miniLm(Cluster cluster) throws IOException {
        Graph model = MiniLm.load();
        Program local = model.compile(Device.cpu().threads(1).requireVectors());
        double[] ratios = new double[ROUNDS];
        try (SparkScorer scorer = SparkScorer.of(cluster.spark(), model).batchSize(BATCH)) {
            for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
                long start = System.nanoTime();
                double localSum = sumLocally(local);
                long middle = System.nanoTime();
                double sparkSum = scorer.score(MiniLm.sentences(cluster.spark().range(0, ROWS, 1, CORES), TOKENS))
                        .selectExpr("sum(embedding[0])")
                        .first()
                        .getDouble(0);
                double localRate = perCore(middle - start);
                double sparkRate = perCore(System.nanoTime() - middle);
                assertThat(sparkSum).isCloseTo(localSum, within(1e-5 * ROWS));
                if (round >= 0) {
                    ratios[round] = sparkRate / localRate;
                    System.out.printf(
                            Locale.ROOT, "sentences a second and core: local %.1f, Spark %.1f%n", localRate, sparkRate);
                }
            }
        }
        Arrays.sort(ratios);
        System.out.printf(
                Locale.ROOT,
                "Spark / local: median %.2f, from %.2f to %.2f%n",
                ratios[ROUNDS / 2],
                ratios[0],
                ratios[ROUNDS - 1]);
    }

    private static double sumLocally(Program program) {
        return IntStream.range(0, CORES)
                .mapToObj(core -> CompletableFuture.supplyAsync(
                        () -> IntStream.range(core * BATCHES_PER_CORE, (core + 1) * BATCHES_PER_CORE)
                                .mapToDouble(batch -> sumBatch(program, batch))
                                .sum(),
                        task -> new Thread(task).start()))
                .toList()
                .stream()
                .mapToDouble(CompletableFuture::join)
                .sum();
    }

    private static double sumBatch(Program program, long batch) {
        long[] tokens = LongStream.range(batch * BATCH, (batch + 1) * BATCH)
                .flatMap(id -> LongStream.of(MiniLm.tokens(id, TOKENS)))
                .toArray();
        NdArray embeddings =
                program.run(Map.of("tokens", NdArray.of(tokens, BATCH, TOKENS))).get("embedding");
        return LongStream.range(0, BATCH)
                .mapToDouble(row -> embeddings.getDouble(row * embeddings.dim(1)))
                .sum();
    }

    private static double perCore(long nanos) {
        return ROWS / (nanos / 1e9) / CORES;
    }
}
