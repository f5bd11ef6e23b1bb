package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.launch.Launch;
import dev.weft.cpu.internal.launch.Seat;
import dev.weft.cpu.internal.launch.Worker;

/** Launches a matrix product. A task takes a block of the result through one block of depth after another. */
abstract class ContractionLaunch extends Launch {
    final Blocking blocking;
    final ProductSize size;
    final int blockDepth;
    final Partition partition;
    final Fetcher leftFetcher;

    ContractionLaunch(
            KernelForm form,
            long[] arguments,
            int threads,
            Contraction product,
            Partition.Limits limits,
            SharedRoutines routines) {
        super(form, arguments, threads);
        this.blocking = product.blocking();
        this.size = product.size();
        this.blockDepth = product.blockDepth();
        this.partition = Partition.choose(limits, size, threads);
        this.leftFetcher = Fetcher.ofLeft(blocking, product.left(), routines);
    }

    /** Multiplies the block of depth from {@code k}, and runs the epilogue if it is the last. */
    abstract void multiplyBlock(
            ContractionWorker worker, ProductScratch scratch, long m, int rows, long n, int columns, long k);

    /** Obtains what a task of this size needs. */
    abstract void reserve(ProductScratch scratch, int rows, int columns);

    @Override
    public final long tasks() {
        return partition.tasks(size);
    }

    @Override
    protected final void reserve(Seat seat) {
        ProductScratch scratch = ProductScratch.of(seat, blocking.type());
        scratch.part();
        reserve(scratch, (int) Math.min(partition.rows(), size.rows()), (int)
                Math.min(partition.columns(), size.columns()));
    }

    @Override
    public final void runTask(Worker ofSeat, Seat seat, long task) {
        ContractionWorker worker = (ContractionWorker) ofSeat;
        ProductScratch scratch = ProductScratch.of(seat, blocking.type());
        long rowBlocks = partition.rowBlocks(size);
        long columnBlocks = partition.columnBlocks(size);
        long m = task % rowBlocks * partition.rows();
        long columnBlock = task / rowBlocks % columnBlocks;
        long n = partition.firstColumn(size, columnBlock);
        int rows = (int) Math.min(partition.rows(), size.rows() - m);
        int columns = (int) (partition.firstColumn(size, columnBlock + 1) - n);
        worker.selectBatch(task / rowBlocks / columnBlocks);
        long k = 0;
        do {
            multiplyBlock(worker, scratch, m, rows, n, columns, k);
            k += blockDepth;
        } while (k < size.depth());
    }

    /** Tiles take a step of padding through an odd depth, which turns a sum of -0 into +0. This does so for other sums. */
    static void addPaddingStep(Packer packer, ProductScratch scratch, int depth, Object sums, int at, int length) {
        if (Blocking.padded(depth) > depth) {
            packer.addLines(
                    scratch.zeros, Blocking.ALIGNMENT, sums, at, Blocking.ALIGNMENT, 0, 0, length / Blocking.ALIGNMENT);
        }
    }

    final int depthFrom(long k) {
        return (int) Math.min(blockDepth, size.depth() - k);
    }
}
