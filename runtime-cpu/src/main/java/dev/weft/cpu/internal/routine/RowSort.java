package dev.weft.cpu.internal.routine;

import dev.weft.array.DType;

/** Finds the first {@code count} elements of each row in sorted order, and their positions. */
record RowSort(DType type, int rows, int length, int count, boolean descending) {
    static final int SOURCE = 0;
    static final int VALUES = 1;
    static final int POSITIONS = 2;

    /** The work of passing over an element, and of sorting one. */
    private static final int SCAN_COST = 8;

    private static final int SORT_COST = 200;

    /** A row is cut for a selection only while each chunk is this many times what it hands on. */
    private static final int LEAST_CHUNK_OVER_COUNT = 16;

    void plan(RoutinePasses passes) {
        int threads = passes.threadsFor(rows * ((double) length * SCAN_COST + (double) count * SORT_COST));
        int chunks = Math.min(threads, length / count / LEAST_CHUNK_OVER_COUNT);
        if (count == length && length >= BucketSort.SHORTEST_ROW) {
            new BucketSort(this, passes, threads).plan(passes);
        } else if (rows < threads && chunks > 1) {
            int candidates = passes.temporary(DType.I32, (long) rows * chunks * count);
            passes.addEach(
                    rows * chunks,
                    threads,
                    (worker, unit) -> selectInChunk(worker, unit, chunks, worker.ints(candidates)));
            passes.addEach(rows, 1, (worker, row) -> joinChunks(worker, row, chunks, worker.ints(candidates)));
        } else {
            passes.addEach(rows, threads, this::selectInRow);
        }
    }

    SortKeys keys(RoutineWorker worker, int row) {
        return worker.keys.of(worker.array(SOURCE), worker.start(SOURCE) + row * length, descending);
    }

    private void selectInRow(RoutineWorker worker, int row) {
        PositionSorter sorter = worker.scratch(PositionSorter.OF_SEAT);
        sorter.select(keys(worker, row), 0, length, count);
        store(worker, sorter, row);
    }

    private void selectInChunk(RoutineWorker worker, int unit, int chunks, int[] candidates) {
        PositionSorter sorter = worker.scratch(PositionSorter.OF_SEAT);
        int first = RoutinePass.boundary(length, unit % chunks, chunks);
        int end = RoutinePass.boundary(length, unit % chunks + 1, chunks);
        sorter.select(keys(worker, unit / chunks), first, end, count);
        for (int rank = 0; rank < count; rank++) {
            candidates[unit * count + rank] = sorter.position(rank);
        }
    }

    private void joinChunks(RoutineWorker worker, int row, int chunks, int[] candidates) {
        PositionSorter sorter = worker.scratch(PositionSorter.OF_SEAT);
        int perRow = chunks * count;
        sorter.clear(perRow);
        for (int i = 0; i < perRow; i++) {
            sorter.add(candidates[row * perRow + i]);
        }
        sorter.sort(keys(worker, row));
        store(worker, sorter, row);
    }

    private void store(RoutineWorker worker, PositionSorter sorter, int row) {
        SortKeys keys = keys(worker, row);
        Object values = worker.array(VALUES);
        long[] positions = worker.longs(POSITIONS);
        int valuesAt = worker.start(VALUES) + row * count;
        int positionsAt = worker.start(POSITIONS) + row * count;
        for (int rank = 0; rank < count; rank++) {
            int position = sorter.position(rank);
            keys.copy(position, values, valuesAt + rank);
            positions[positionsAt + rank] = position;
        }
    }
}
