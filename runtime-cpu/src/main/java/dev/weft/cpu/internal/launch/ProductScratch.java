package dev.weft.cpu.internal.launch;

import dev.weft.array.DType;
import java.lang.reflect.Array;

/** One thread's memory for the matrix products of one element type. */
final class ProductScratch {
    /** Enough for the widest panel's columns, and for the most rows that are fetched together. */
    private static final int LINES = 64;

    private static final int MOST_TILE_ROWS = 8;

    final Object lines;

    /** What the first block of depth adds its products to. */
    final Object zeros;

    // For each query of a task of attention, its largest score and its total weight so far.
    final double[] peaks = new double[AttentionLaunch.MAX_QUERIES];
    final double[] totals = new double[AttentionLaunch.MAX_QUERIES];

    private final DType type;
    private Object panels;
    private Object sums;

    ProductScratch(DType type) {
        this.type = type;
        this.lines = allocate(LINES * Blocking.LEFT_PITCH);
        this.zeros = allocate(MOST_TILE_ROWS * Blocking.SUMS_PITCH);
        this.panels = allocate(0);
        this.sums = allocate(0);
    }

    Object panels(int length) {
        panels = Array.getLength(panels) < length ? allocate(length) : panels;
        return panels;
    }

    Object sums(int rows) {
        int length = (rows + MOST_TILE_ROWS) * Blocking.SUMS_PITCH;
        sums = Array.getLength(sums) < length ? allocate(length) : sums;
        return sums;
    }

    private Object allocate(int length) {
        return Array.newInstance(type.storageType(), length);
    }
}
