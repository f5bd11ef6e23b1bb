package dev.weft.cpu.internal.routine;

import java.util.Arrays;

/** Greedy non-maximum suppression. Each class of each image has a row of scores, whose candidates are sorted and then tried in turn. */
record Suppression(int rows, int classes, int boxes, int width) {
    private static final int BOXES = 0;
    private static final int SCORES = 1;
    private static final int LIMIT = 2;
    private static final int OVERLAP = 3;
    private static final int LEAST_SCORE = 4;
    private static final int CHOSEN = 5;

    private static final int BOX_COST = 100;

    void plan(RoutinePasses passes) {
        passes.addEach(rows, passes.threadsFor((double) rows * boxes * BOX_COST), this::choose);
    }

    private void choose(RoutineWorker worker, int row) {
        PositionSorter candidates = candidates(worker, row);
        KeptBoxes kept = worker.scratch(KeptBoxes.OF_SEAT);
        float[] corners = (float[]) worker.array(BOXES);
        int image = worker.start(BOXES) + row / classes * boxes * 4;
        kept.begin(corners, image, candidates);
        long limit = Math.min(width, worker.longs(LIMIT)[worker.start(LIMIT)]);
        float overlap = scalar(worker, OVERLAP);
        int[] chosen = worker.ints(CHOSEN);
        int first = worker.start(CHOSEN) + row * width;
        int count = 0;
        for (int rank = 0; rank < candidates.size() && count < limit; rank++) {
            if (kept.admit(corners, image + 4 * candidates.position(rank), overlap)) {
                chosen[first + count++] = candidates.position(rank);
            }
        }
        Arrays.fill(chosen, first + count, first + width, -1);
    }

    private PositionSorter candidates(RoutineWorker worker, int row) {
        float[] scores = (float[]) worker.array(SCORES);
        int start = worker.start(SCORES) + row * boxes;
        float least = scalar(worker, LEAST_SCORE);
        PositionSorter candidates = worker.scratch(PositionSorter.OF_SEAT);
        candidates.clear(boxes);
        for (int box = 0; box < boxes; box++) {
            if (scores[start + box] > least || Float.isNaN(least)) {
                candidates.add(box);
            }
        }
        candidates.sort(worker.keys.of(scores, start, true));
        return candidates;
    }

    private static float scalar(RoutineWorker worker, int slot) {
        return ((float[]) worker.array(slot))[worker.start(slot)];
    }
}
