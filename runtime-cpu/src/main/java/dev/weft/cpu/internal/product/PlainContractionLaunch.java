package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.loops.ProductLoops;

/** Launches a matrix product in plain loops. They pay for each row that they start, so its blocks are as wide as can be. */
final class PlainContractionLaunch extends ContractionLaunch {
    // In multiply-adds: what a row's loops cost to start for each step of depth, and what an element costs to unpack.
    private static final double ROW_START = 56;
    private static final double UNPACKING = 8;

    /** What a turned product pays to move an element of the left operand or of the result. */
    private static final double TURNING = 16;

    private final PanelSource right;
    private final Tile.Layout left;
    private final boolean turned;

    PlainContractionLaunch(
            KernelForm form, long[] arguments, int threads, Contraction product, SharedRoutines routines) {
        super(form, arguments, threads, product, limits(product), routines);
        this.right = new PanelSource(product, routines);
        this.left = product.fetchedLeft();
        this.turned = isBetterTurned(product);
    }

    /** Compares what the two ways add to each multiply-add. */
    private static boolean isBetterTurned(Contraction product) {
        ProductSize size = product.size();
        double rows = (double) Math.min(size.rows(), PlainProduct.MOST_TURNED_ROWS);
        double columns = (double) size.columns();
        return product.left().alongDepth()
                && columns <= PlainProduct.MOST_ROWS
                && ROW_START / rows + TURNING / columns + TURNING / (double) size.depth()
                        < ROW_START / columns + UNPACKING / Math.min(rows, PlainProduct.MOST_ROWS);
    }

    private static Partition.Limits limits(Contraction product) {
        int columnStep = product.blocking().columnStep();
        double fetch = product.packed() == null ? Partition.RIGHT_FETCH : 0;
        if (isBetterTurned(product)) {
            return new Partition.Limits(
                    PlainProduct.MOST_TURNED_ROWS,
                    Blocking.MAX_COLUMNS,
                    Blocking.ALIGNMENT,
                    columnStep,
                    TURNING,
                    ROW_START + fetch);
        }
        int rowStep = product.left().alongDepth() ? ProductLoops.ROWS : Blocking.TRANSPOSED_PITCH;
        return new Partition.Limits(
                PlainProduct.MOST_ROWS, Blocking.MAX_COLUMNS, rowStep, columnStep, ROW_START, UNPACKING + fetch);
    }

    @Override
    void reserve(ProductScratch scratch, int rows, int columns) {
        right.room(scratch, depthFrom(0), columns);
        scratch.left(rows);
        scratch.part(finishedRows());
        scratch.plain.reserve(turned ? columns : rows, size.depth() > blockDepth);
    }

    @Override
    void multiplyBlock(
            ContractionWorker worker, ProductScratch scratch, long m, int rows, long n, int columns, long k) {
        int depth = depthFrom(k);
        int steps = Blocking.padded(depth);
        Object panels = right.room(scratch, depth, columns).array();
        int at = right.provide(worker, scratch, k, depth, n, columns);
        Object lines = fetchLeft(worker, scratch, m, rows, k);
        PlainProduct product = scratch.plain;
        if (turned) {
            product.multiplyTurned(lines, rows, panels, at, blocking.panelWidth(), steps, columns);
        } else {
            product.multiply(lines, 0, left, rows, panels, at, blocking.panelWidth(), steps, steps, columns);
        }
        int arrays = turned ? columns : rows;
        int length = turned ? rows : columns;
        if (k + depth < size.depth()) {
            product.keep(arrays, length, k == 0);
            return;
        }
        if (k > 0) {
            product.addEarlier(arrays, length);
        }
        finish(worker, scratch, m, rows, n, columns);
    }

    private void finish(ContractionWorker worker, ProductScratch scratch, long m, int rows, long n, int columns) {
        Span sums = scratch.part(finishedRows());
        worker.line = sums.array();
        for (int row = 0; row < rows; row += finishedRows()) {
            int height = Math.min(finishedRows(), rows - row);
            if (turned) {
                scratch.plain.moveTurnedRows(row, height, columns, sums.array(), sums.start());
            } else {
                for (int i = 0; i < height; i++) {
                    scratch.plain.moveRow(
                            row + i, columns, sums.array(), sums.start() + i * Blocking.SUMS_PITCH, false);
                }
            }
            worker.finish(m + row, n, columns, sums.start(), height);
        }
    }

    /** Returns how many rows go through the epilogue together. */
    private int finishedRows() {
        return turned ? Blocking.TRANSPOSED_PITCH : Blocking.MOST_TILE_ROWS;
    }

    private Object fetchLeft(ContractionWorker worker, ProductScratch scratch, long m, int rows, long k) {
        Object lines = scratch.left(rows);
        for (int row = 0; row < rows; row += Blocking.TRANSPOSED_PITCH) {
            int count = Math.min(Blocking.TRANSPOSED_PITCH, rows - row);
            if (left == Tile.Layout.FETCHED_ROWS) {
                leftFetcher.rows(worker, scratch, m + row, count, k, depthFrom(k), lines, row * Blocking.LEFT_PITCH);
            } else {
                leftFetcher.columns(worker, scratch, m + row, count, k, depthFrom(k), lines, row * Blocking.LEFT_PITCH);
            }
        }
        return lines;
    }
}
