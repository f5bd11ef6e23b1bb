package dev.weft.cpu.internal.routine;

import dev.weft.array.DType;
import dev.weft.cpu.internal.forest.Batch;
import dev.weft.cpu.internal.forest.Scorer;
import dev.weft.cpu.internal.forest.Scorers;
import dev.weft.cpu.internal.launch.Seat;
import dev.weft.cpu.internal.math.Multiples;
import dev.weft.internal.array.ConstantData;
import dev.weft.internal.graph.Forest;
import dev.weft.internal.kernel.RoutineKernel;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Divides a forest's rows into equal batches, as many for each thread. */
final class ForestVotes {
    private static final int ROWS = 0;
    private static final int TREES = 1;
    private static final int VOTES = 2;

    /** In vector additions per element. */
    private static final double WORK_IN_A_NANOSECOND = 20;

    private static final Seat.Equipment<Batch> BATCH = seat -> new Batch();

    private final int features;
    private final int columns;
    private final boolean ofDoubles;

    /** Null where the rows are constant too, and the routine runs once, as the program is loaded. */
    private final @Nullable Scorers known;

    ForestVotes(RoutineKernel kernel, Map<Integer, ConstantData> constants) {
        ConstantData words = constants.get(TREES);
        this.features = kernel.rowLength(ROWS);
        this.columns = kernel.rowLength(VOTES);
        this.ofDoubles = kernel.type(ROWS).dtype() == DType.F64;
        this.known = words == null ? null : scorers(words);
    }

    private Scorers scorers(ConstantData words) {
        return new Scorers(words, Forest.of((long[]) words.read(), features, columns), ofDoubles);
    }

    void plan(RoutineKernel kernel, RoutinePasses passes) {
        int rows = kernel.rows(VOTES);
        if (known == null) {
            passes.addEach(1, 1, (worker, all) -> scoreOnce(worker, kernel.rowLength(TREES), rows));
            return;
        }
        int threads = rows == 1 ? 1 : Math.min(rows, passes.threadsFor(known.nanos(rows) * WORK_IN_A_NANOSECOND));
        int share = (int) Multiples.ceilDiv(rows, threads);
        Scorer scorer = known.forRows(share);
        long even = Multiples.ceilDiv(share, Multiples.ceilDiv(share, scorer.mostRows()));
        int length = (int) (even < Scorer.GRAIN ? even : Multiples.roundUp(even, Scorer.GRAIN));
        passes.addEach((int) Multiples.ceilDiv(rows, length), threads, (worker, batch) -> {
            int first = batch * length;
            score(scorer, worker, worker.seat(), first, Math.min(length, rows - first));
        });
    }

    private void scoreOnce(RoutineWorker worker, int wordCount, int rows) {
        long[] words = Arrays.copyOfRange(worker.longs(TREES), worker.start(TREES), worker.start(TREES) + wordCount);
        Scorer scorer = scorers(new ConstantData(DType.I64, words)).forRows(rows);
        Seat passing = new Seat();
        for (long first = 0; first < rows; first += scorer.mostRows()) {
            score(scorer, worker, passing, (int) first, (int) Math.min(scorer.mostRows(), rows - first));
        }
    }

    private void score(Scorer scorer, RoutineWorker worker, Seat seat, int first, int count) {
        Batch batch = seat.equipment(BATCH);
        batch.point(
                worker.array(ROWS),
                worker.start(ROWS) + first * features,
                features,
                count,
                (double[]) worker.array(VOTES),
                worker.start(VOTES) + first * columns);
        try {
            scorer.score(batch, seat);
        } finally {
            batch.release();
        }
    }
}
