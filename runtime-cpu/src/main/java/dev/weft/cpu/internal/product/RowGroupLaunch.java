package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.math.Multiples;

/**
 * Launches a matrix product by generated tiles. For each block of depth, a task takes its rows a few at a time, multiplies them by
 * every panel, and after the last block runs the epilogue while the sums are still in the cache.
 */
abstract class RowGroupLaunch extends ContractionLaunch {
    final Packer packer;

    RowGroupLaunch(
            KernelForm form,
            long[] arguments,
            int threads,
            Contraction product,
            Partition.Limits limits,
            SharedRoutines routines) {
        super(form, arguments, threads, product, limits, routines);
        this.packer = routines.packer(blocking);
    }

    @Override
    void reserve(ProductScratch scratch, int rows, int columns) {
        earlierSums(scratch, rows, columns);
    }

    /** Returns the room for a task's sums from earlier blocks of depth. */
    final Span earlierSums(ProductScratch scratch, int rows, int columns) {
        return scratch.sums(size.depth() <= blockDepth ? 0 : rows, earlierPitch(columns));
    }

    /** Earlier sums lie without gaps, so that they are one stream to read ahead in. */
    final int earlierPitch(int columns) {
        return (int) Multiples.roundUp(columns, blocking.panelWidth());
    }

    /** Brings the products of some rows, in the scratch memory's part, together with their earlier sums from {@code at} on. */
    final void complete(
            ContractionWorker worker,
            Span products,
            Span earlier,
            int at,
            long m,
            int rows,
            long n,
            int columns,
            long k) {
        int pitch = earlierPitch(columns);
        Object sums = earlier.array();
        if (k + blockDepth >= size.depth()) {
            if (k > 0) {
                packer.addLines(sums, pitch, products.array(), products.start(), Blocking.SUMS_PITCH, at, pitch, rows);
            }
            worker.line = products.array();
            worker.finish(m, n, columns, products.start(), rows);
        } else if (k == 0) {
            packer.copyLines(products.array(), pitch, sums, at, pitch, products.start(), Blocking.SUMS_PITCH, rows);
        } else {
            packer.addLines(products.array(), pitch, sums, at, pitch, products.start(), Blocking.SUMS_PITCH, rows);
        }
    }
}
