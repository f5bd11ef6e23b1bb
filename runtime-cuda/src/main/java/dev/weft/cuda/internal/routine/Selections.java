package dev.weft.cuda.internal.routine;

import dev.weft.array.DType;
import dev.weft.cuda.internal.emit.Counts;
import dev.weft.cuda.internal.emit.RoutineLibrary;
import dev.weft.cuda.internal.emit.Source;
import dev.weft.internal.kernel.RoutineKernel;
import java.util.Map;

/** The routines that list what passes a test: the true positions of a mask, and the boxes that survive suppression. */
final class Selections {
    private static final RoutineLibrary KERNELS = new RoutineLibrary("selecting.cuh");

    /** Each block adds up the counts of all chunks, so there are few. */
    private static final int MOST_CHUNKS = 1024;

    private static final int SHORTEST_CHUNK = 4 * RoutineLibrary.THREADS;

    private Selections() {}

    static void compact(RoutineKernel kernel, RoutineLaunches launches) {
        int length = kernel.rowLength(0);
        long chunk = Math.max(SHORTEST_CHUNK, Counts.ceilDiv(length, MOST_CHUNKS));
        long chunks = Math.max(1, Counts.ceilDiv(length, chunk));
        int counts = launches.temporary(DType.I32, chunks);
        launches.addBlocks(source("count_true"), chunks, new int[] {0, counts}, length, chunk);
        launches.addBlocks(source("list_true"), chunks, new int[] {0, counts, 1}, length, chunk, kernel.rowLength(1));
    }

    static void suppress(RoutineKernel kernel, RoutineLaunches launches) {
        int rows = kernel.rows(1);
        int boxes = kernel.rowLength(1);
        int order = new MergeSort(DType.F32, rows, boxes, boxes, true).order(1, launches);
        launches.addBlocks(
                source("suppress_boxes"),
                rows,
                new int[] {0, 1, 2, 3, 4, order, 5},
                kernel.type(1).shape().get(1).constant(),
                boxes,
                kernel.rowLength(5));
    }

    private static Source source(String kernel) {
        return KERNELS.source(kernel, Map.of());
    }
}
