package dev.weft.cpu.internal.routine;

import dev.weft.array.DType;
import java.util.Arrays;

/** Lists the first {@code count} positions at which a mask is true. Each thread takes a chunk, once all know where theirs go. */
record Compaction(int length, int count) {
    private static final int MASK = 0;
    private static final int POSITIONS = 1;

    private static final int ELEMENT_COST = 8;

    void plan(RoutinePasses passes) {
        int chunks = passes.threadsFor((double) length * ELEMENT_COST);
        int counts = passes.temporary(DType.I32, chunks);
        passes.addEach(
                chunks - 1, chunks, (worker, chunk) -> worker.ints(counts)[chunk] = countIn(worker, chunk, chunks));
        passes.addEach(chunks, chunks, (worker, chunk) -> list(worker, chunk, chunks, worker.ints(counts)));
    }

    private int countIn(RoutineWorker worker, int chunk, int chunks) {
        boolean[] mask = (boolean[]) worker.array(MASK);
        int end = worker.start(MASK) + RoutinePass.boundary(length, chunk + 1, chunks);
        int found = 0;
        for (int at = worker.start(MASK) + RoutinePass.boundary(length, chunk, chunks); at < end; at++) {
            found += mask[at] ? 1 : 0;
        }
        return found;
    }

    private void list(RoutineWorker worker, int chunk, int chunks, int[] counts) {
        int before = 0;
        for (int earlier = 0; earlier < chunk; earlier++) {
            before += counts[earlier];
        }
        boolean last = chunk == chunks - 1;
        int next = worker.start(POSITIONS) + Math.min(before, count);
        int full = worker.start(POSITIONS) + (last ? count : Math.min(before + counts[chunk], count));
        boolean[] mask = (boolean[]) worker.array(MASK);
        int maskStart = worker.start(MASK);
        long[] positions = worker.longs(POSITIONS);
        int end = RoutinePass.boundary(length, chunk + 1, chunks);
        // Writing every position, and moving on only past a true one, leaves no branch to mispredict.
        for (int position = RoutinePass.boundary(length, chunk, chunks); position < end && next < full; position++) {
            positions[next] = position;
            next += mask[maskStart + position] ? 1 : 0;
        }
        Arrays.fill(positions, next, full, 0);
    }
}
