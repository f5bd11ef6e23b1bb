package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.math.Multiples;
import java.util.Objects;
import java.util.Optional;

/** Launches the product of a few rows and a matrix that is not constant, which is read once, in place and in long streams. */
final class LineAddingLaunch extends ContractionLaunch {
    /** Each further row reads the matrix from the cache again, and beyond these that costs more than packing it. */
    private static final int MOST_ROWS = 5;

    /** The sums of a task, which stay in the first-level cache. */
    private static final int SUMS_BYTES = 16 << 10;

    /** Shorter lines have too few sums to keep the multipliers busy. */
    private static final int FEWEST_COLUMNS = 32;

    /** What starting a line costs, in multiply-adds. */
    private static final double LINE_START = 128;

    private static final double GAIN = 0.3;

    private final LineAdder adder;
    private final Packer packer;
    private final Runs runs;

    LineAddingLaunch(
            KernelForm form,
            long[] arguments,
            int threads,
            Contraction product,
            LineAdder adder,
            SharedRoutines routines) {
        super(form, arguments, threads, product, limits(product), routines);
        this.adder = adder;
        this.packer = routines.packer(blocking);
        this.runs = Objects.requireNonNull(product.right().runs());
    }

    /** Returns the routine for a product, if it suits one and that is ready. */
    static Optional<LineAdder> adderFor(Contraction product, SharedRoutines routines) {
        ProductSize size = product.size();
        Runs runs = product.right().runs();
        boolean suits = product.held() == null
                && size.rows() <= MOST_ROWS
                && size.columns() >= FEWEST_COLUMNS
                && product.left().alongDepth()
                && !product.right().alongDepth()
                && runs != null
                && runs.length() >= size.columns();
        return Optional.ofNullable(
                suits
                        ? routines.generated(
                                new LineAdderRoutine(product.blocking().type()), GAIN)
                        : null);
    }

    private static Partition.Limits limits(Contraction product) {
        int columns = SUMS_BYTES
                / product.blocking().type().bytes()
                / (int) Math.max(1, product.size().rows());
        return new Partition.Limits(MOST_ROWS, columns, MOST_ROWS, Blocking.ALIGNMENT, LINE_START, 0);
    }

    @Override
    void reserve(ProductScratch scratch, int rows, int columns) {
        sums(scratch, rows, columns);
    }

    @Override
    void multiplyBlock(
            ContractionWorker worker, ProductScratch scratch, long m, int rows, long n, int columns, long k) {
        int depth = depthFrom(k);
        int pitch = pitch(columns);
        Span room = sums(scratch, rows, columns);
        Object sums = room.array();
        int totals = room.start();
        int products = k == 0 ? totals : totals + rows * pitch;
        packer.copyLines(
                scratch.zeros,
                Blocking.ALIGNMENT,
                sums,
                products,
                Blocking.ALIGNMENT,
                0,
                0,
                rows * pitch / Blocking.ALIGNMENT);
        leftFetcher.rows(worker, scratch, m, rows, k, depth, scratch.lines, 0);
        int count;
        for (int step = 0; step < depth; step += count) {
            count = runs.linesFrom(k + step, Math.min(LineAdder.LINES, depth - step));
            int at = worker.locateRight(k + step, n);
            for (int row = 0; row < rows; row++) {
                adder.add(
                        scratch.lines,
                        row * Blocking.LEFT_PITCH + step,
                        worker.line,
                        at,
                        sums,
                        products + row * pitch,
                        runs.pitch(),
                        count,
                        columns);
            }
        }
        addPaddingStep(packer, scratch, depth, sums, products, rows * pitch);
        if (k > 0) {
            packer.addLines(sums, rows * pitch, sums, totals, 0, products, 0, 1);
        }
        for (int row = 0; k + depth >= size.depth() && row < rows; row++) {
            for (int first = 0; first < columns; first += Blocking.MAX_COLUMNS) {
                worker.line = sums;
                worker.finish(
                        m + row,
                        n + first,
                        Math.min(Blocking.MAX_COLUMNS, columns - first),
                        totals + row * pitch + first,
                        1);
            }
        }
    }

    /** Returns room for the totals of some rows, and behind them for the products of one block of depth. */
    private static Span sums(ProductScratch scratch, int rows, int columns) {
        return scratch.sums(2 * rows, pitch(columns));
    }

    private static int pitch(int columns) {
        return (int) Multiples.roundUp(columns, Blocking.ALIGNMENT);
    }
}
