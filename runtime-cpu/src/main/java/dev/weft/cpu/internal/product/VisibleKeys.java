package dev.weft.cpu.internal.product;

import java.util.Arrays;

/**
 * The keys that each query of a task sees. Queries are taken in <em>clusters</em>: neighbours whose keys overlap, such as the tokens
 * of one text among several that lie end to end. Rows count from the start of the current cluster.
 */
final class VisibleKeys {
    // Where a query sees no key, its first is past every key and its end before them.
    private final long[] firsts = new long[AttentionTask.MOST_ROWS];
    private final long[] ends = new long[AttentionTask.MOST_ROWS];

    private int queries;
    private int cluster;

    /** Finds the keys of so many queries of the worker's current batch. */
    void find(AttentionWorker worker, AttentionLaunch.SizedAttention problem, long query, int count) {
        queries = count;
        if (problem.ranged()) {
            worker.firstKeys = firsts;
            worker.endKeys = ends;
            worker.fetchRanges(query, count);
        } else {
            Arrays.fill(firsts, 0, count, 0);
            Arrays.fill(ends, 0, count, Long.MAX_VALUE);
        }
        long keys = problem.scores().columns();
        for (int i = 0; i < count; i++) {
            long first = Math.max(0, firsts[i]);
            long end = Math.min(ends[i], problem.options().causal() ? Math.min(keys, query + i + 1) : keys);
            firsts[i] = first < end ? first : keys;
            ends[i] = first < end ? end : 0;
        }
    }

    /** Moves to the cluster that starts at this one of the task's queries, and returns its rows. */
    int selectCluster(int start) {
        cluster = start;
        long first = firsts[start];
        long end = ends[start];
        int next = start + 1;
        while (next < queries && (ends[next] == 0 || (firsts[next] < end && first < ends[next]))) {
            first = Math.min(first, firsts[next]);
            end = Math.max(end, ends[next]);
            next++;
        }
        return next - start;
    }

    /** Returns the first key that any of these rows sees, or the floor if that is later. */
    long first(int row, int count, long floor) {
        long first = Long.MAX_VALUE;
        for (int i = cluster + row; i < cluster + row + count; i++) {
            first = Math.min(first, firsts[i]);
        }
        return Math.max(first, floor);
    }

    /** Returns the end of the keys that any of these rows sees, or the ceiling if that is earlier. */
    long end(int row, int count, long ceiling) {
        long end = 0;
        for (int i = cluster + row; i < cluster + row + count; i++) {
            end = Math.max(end, ends[i]);
        }
        return Math.min(end, ceiling);
    }

    /** Returns how many rows from this one on, but at most so many, see the same of the keys between a floor and a ceiling. */
    int alike(int row, int most, long floor, long ceiling) {
        int at = cluster + row;
        long first = Math.max(firsts[at], floor);
        long end = Math.min(ends[at], ceiling);
        int count = 1;
        while (count < most
                && Math.max(firsts[at + count], floor) == first
                && Math.min(ends[at + count], ceiling) == end) {
            count++;
        }
        return count;
    }
}
