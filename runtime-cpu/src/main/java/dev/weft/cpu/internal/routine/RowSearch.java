package dev.weft.cpu.internal.routine;

/** Finds by bisection where each of a row's queries belongs in the sorted row of the same number. */
record RowSearch(int rows, int length, int queries, boolean afterEqual) {
    private static final int SORTED = 0;
    private static final int QUERIES = 1;
    private static final int PLACES = 2;

    private static final int STEP_COST = 60;

    void plan(RoutinePasses passes) {
        int steps = Integer.SIZE - Integer.numberOfLeadingZeros(length);
        passes.add(rows * queries, passes.threadsFor((double) rows * queries * steps * STEP_COST), this::search);
    }

    private void search(RoutineWorker worker, int from, int to) {
        SortKeys sorted = worker.keys.of(worker.array(SORTED), worker.start(SORTED), false);
        SortKeys wanted = worker.otherKeys.of(worker.array(QUERIES), worker.start(QUERIES), false);
        long[] places = worker.longs(PLACES);
        for (int query = from; query < to; query++) {
            places[worker.start(PLACES) + query] = place(sorted, query / queries * length, wanted.at(query));
        }
    }

    private int place(SortKeys sorted, int rowStart, long key) {
        int low = 0;
        int high = length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            long found = sorted.at(rowStart + middle);
            if (found < key || (afterEqual && found == key)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
