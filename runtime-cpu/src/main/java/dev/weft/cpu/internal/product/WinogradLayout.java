package dev.weft.cpu.internal.product;

import static dev.weft.cpu.internal.loops.WinogradLoops.POINTS;

import dev.weft.cpu.internal.math.Multiples;

/**
 * Where a task keeps its 36 small products, one for each pair of points. Their rows are the task's patches. Tiles fix the distance
 * between rows, so several products lie side by side to fill it.
 *
 * @param patches the rows of each product, in whole tiles
 * @param depth how many channels are multiplied in one go. It decides the order of the sums, so it depends on the filters alone.
 * @param columns how many filters a task takes at a time
 * @param sumsPitch how far apart the rows of sums are
 */
record WinogradLayout(int patches, int depth, int columns, int sumsPitch) {
    /** Returns where the left operand starts, for a block of channels and a pair of points. */
    int factorsAt(int block, int down, int across) {
        return place((block * POINTS + down) * POINTS + across, depth, Blocking.LEFT_PITCH);
    }

    int factorsLength(int blocks) {
        return length(blocks * POINTS * POINTS, depth, Blocking.LEFT_PITCH);
    }

    /** Returns where the sums start. Those of the six points across are one line. */
    int sumsAt(int down, int across) {
        return place(down, POINTS * columns, sumsPitch) + across * columns;
    }

    int sumsLength() {
        return length(POINTS, POINTS * columns, sumsPitch);
    }

    private int place(int number, int width, int pitch) {
        return number / (pitch / width) * patches * pitch + number % (pitch / width) * width;
    }

    private int length(int count, int width, int pitch) {
        return Math.toIntExact(Multiples.ceilDiv(count, pitch / width) * patches * pitch);
    }
}
