package dev.weft.cuda.internal.routine;

import dev.weft.array.DType;
import dev.weft.cuda.internal.emit.Counts;
import dev.weft.cuda.internal.emit.RoutineLibrary;
import dev.weft.cuda.internal.emit.Source;
import dev.weft.internal.graph.RoutineKind;
import dev.weft.internal.kernel.RoutineKernel;
import java.util.Map;

/**
 * Finds the first {@code count} positions of each row in the order of their keys. Blocks sort runs in shared memory, and then
 * each launch merges the runs in pairs. A run keeps no more than the count, so the work of a selection halves each time.
 */
record MergeSort(DType type, int rows, int length, int count, boolean descending) {
    private static final RoutineLibrary KERNELS = new RoutineLibrary("sorting.cuh");

    /** The elements that a block sorts, and those that a thread merges. */
    private static final int TILE = 1024;

    private static final int STRETCH = 8;

    static void sort(RoutineKernel kernel, RoutineLaunches launches) {
        MergeSort sort = new MergeSort(
                kernel.type(0).dtype(),
                kernel.rows(0),
                kernel.rowLength(0),
                kernel.rowLength(1),
                kernel.op().flag(RoutineKind.DESCENDING));
        long results = (long) sort.rows * sort.count;
        int[] buffers = {0, sort.order(0, launches), 1, 2};
        launches.addThreads(source("take_sorted", sort.type), results, buffers, results, sort.length, sort.count);
    }

    static void search(RoutineKernel kernel, RoutineLaunches launches) {
        long queries = (long) kernel.rows(1) * kernel.rowLength(1);
        launches.addThreads(
                source("search_sorted", kernel.type(0).dtype()),
                queries,
                new int[] {0, 1, 2},
                queries,
                kernel.rowLength(1),
                kernel.rowLength(0),
                kernel.op().flag(RoutineKind.AFTER_EQUAL) ? 1 : 0);
    }

    /** Adds the launches that sort the rows in a slot, and returns the slot of the u32 positions {@code [rows, count]}. */
    int order(int slot, RoutineLaunches launches) {
        long span = Counts.powerOfTwoFor(length, TILE);
        long room = 0;
        for (long wider = span; wider == span || wider < 2L * length; wider *= 2) {
            room = Math.max(room, runs(wider) * pitch(wider));
        }
        int[] from = {launches.temporary(keyType(type), room), launches.temporary(DType.U32, room)};
        launches.addBlocks(
                source("sort_runs", type),
                Counts.ceilDiv(runs(span) * span, TILE),
                new int[] {slot, from[0], from[1]},
                runs(span),
                length,
                span,
                pitch(span),
                descending ? 1 : 0);
        int[] to = span >= length
                ? from
                : new int[] {launches.temporary(keyType(type), room), launches.temporary(DType.U32, room)};
        for (; span < length; span *= 2) {
            launches.addThreads(
                    source("merge_runs", type),
                    runs(2 * span) * Counts.ceilDiv(pitch(2 * span), STRETCH),
                    new int[] {from[0], from[1], to[0], to[1]},
                    runs(2 * span),
                    length,
                    span,
                    count);
            int[] merged = to;
            to = from;
            from = merged;
        }
        return from[1];
    }

    /** Returns the number of runs in all rows, if each covers so many positions. */
    private long runs(long span) {
        return rows * Counts.ceilDiv(length, span);
    }

    private long pitch(long span) {
        return Math.min(span, count);
    }

    private static DType keyType(DType type) {
        return type.bits() == Integer.SIZE ? DType.I32 : DType.I64;
    }

    private static Source source(String kernel, DType type) {
        return KERNELS.source(kernel, Map.of("T", type, "Key", keyType(type), "TILE", TILE, "STRETCH", STRETCH));
    }
}
