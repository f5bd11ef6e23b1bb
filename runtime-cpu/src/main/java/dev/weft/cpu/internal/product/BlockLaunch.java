package dev.weft.cpu.internal.product;

import static dev.weft.internal.array.BlockLayout.PANEL_ROWS;

import dev.weft.array.DType;
import dev.weft.cpu.internal.blocks.BlockMultiplier;
import dev.weft.cpu.internal.blocks.BlockScratch;
import dev.weft.cpu.internal.blocks.Chunk;
import dev.weft.cpu.internal.blocks.LeftRows;
import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.launch.Launch;
import dev.weft.cpu.internal.launch.Seat;
import dev.weft.cpu.internal.launch.Worker;
import dev.weft.cpu.internal.math.Multiples;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Launches a product that reads the packed codes of a {@link BlockWeight}. A task takes some panels through the whole depth. Tasks
 * with the same rows follow each other, so a thread fetches and rounds those rows once.
 */
final class BlockLaunch extends Launch {
    private static final int MOST_ROWS = 128;

    /** Bounds what all threads hold of the left operand, unless that leaves each too few rows to repay unpacking the codes. */
    private static final int MOST_HELD = 2 << 20;

    private static final int FEWEST_ROWS = 32;

    /** More tasks even out threads of different speed. */
    private static final int TASKS_PER_THREAD = 4;

    private static final int FEWEST_PANELS = 4;

    private final ProductSize size;
    private final BlockWeight weight;
    private final BlockMultiplier multiplier;
    private final Fetcher fetcher;
    private final boolean transposed;
    private final Partition partition;

    BlockLaunch(
            KernelForm form,
            long[] arguments,
            int threads,
            Contraction product,
            BlockMultiplier multiplier,
            SharedRoutines routines) {
        super(form, arguments, threads);
        this.size = product.size();
        this.weight = (BlockWeight) Objects.requireNonNull(product.held());
        this.multiplier = multiplier;
        this.fetcher = Fetcher.ofLeft(product.blocking(), product.left(), routines);
        this.transposed = !product.left().alongDepth();
        this.partition = divide(size, threads);
    }

    private static Partition divide(ProductSize size, int threads) {
        long mostRows = Math.min(MOST_ROWS, Math.max(FEWEST_ROWS, MOST_HELD / threads / size.depth()));
        long rowBlocks = Math.max(1, Multiples.ceilDiv(size.rows(), mostRows));
        long rows = Math.max(1, Multiples.ceilDiv(size.rows(), rowBlocks));
        long panels = Multiples.ceilDiv(size.columns() * rowBlocks, (long) PANEL_ROWS * threads * TASKS_PER_THREAD);
        return new Partition(
                (int) Multiples.roundUp(rows, Chunk.TILE_ROWS),
                (int) Math.min(BlockMultiplier.MOST_PANELS, Math.max(FEWEST_PANELS, panels)) * PANEL_ROWS,
                PANEL_ROWS);
    }

    @Override
    public long tasks() {
        return partition.tasks(size);
    }

    @Override
    protected void begin(Seat seat, @Nullable Object[] buffers) {
        seat.equipment(BlockScratch.OF_SEAT).heldRows = -1;
    }

    @Override
    protected void reserve(Seat seat) {
        int rows = (int) Math.min(partition.rows(), size.rows());
        BlockScratch blocks = seat.equipment(BlockScratch.OF_SEAT);
        // The last rows may be few enough to be streamed, which needs other memory.
        multiplier.beginRows(blocks, Math.min(rows, LeftRows.MOST_STREAMED), (int) size.depth());
        multiplier.beginRows(blocks, rows, (int) size.depth());
        ProductScratch.of(seat, DType.F32).sums(rows);
    }

    @Override
    public void runTask(Worker ofSeat, Seat seat, long task) {
        ContractionWorker worker = (ContractionWorker) ofSeat;
        ProductScratch scratch = ProductScratch.of(seat, DType.F32);
        BlockScratch blocks = seat.equipment(BlockScratch.OF_SEAT);
        long rowBlock = task / partition.columnBlocks(size);
        long m = rowBlock % partition.rowBlocks(size) * partition.rows();
        int n = (int) (task % partition.columnBlocks(size)) * partition.columns();
        int rows = (int) Math.min(partition.rows(), size.rows() - m);
        int columns = (int) Math.min(partition.columns(), size.columns() - n);
        worker.selectBatch(rowBlock / partition.rowBlocks(size));
        if (blocks.heldRows != rowBlock) {
            takeRows(worker, scratch, blocks, m, rows);
            blocks.heldRows = rowBlock;
        }
        Span sums = scratch.sums(rows);
        int panels = (int) Multiples.ceilDiv(columns, PANEL_ROWS);
        multiplier.multiply(
                blocks, weight.blocks().words(), weight.groupStart(n, 0), panels, sums, Blocking.SUMS_PITCH);
        worker.line = sums.array();
        for (int row = 0; row < rows; row += Blocking.MOST_TILE_ROWS) {
            int height = Math.min(Blocking.MOST_TILE_ROWS, rows - row);
            worker.finish(m + row, n, columns, sums.start() + row * Blocking.SUMS_PITCH, height);
        }
    }

    private void takeRows(ContractionWorker worker, ProductScratch scratch, BlockScratch blocks, long m, int rows) {
        float[] lines = (float[]) scratch.lines;
        multiplier.beginRows(blocks, rows, (int) size.depth());
        for (int row = 0; row < rows; row++) {
            for (int k = 0; k < size.depth(); k += Chunk.DEPTH) {
                int depth = (int) Math.min(Chunk.DEPTH, size.depth() - k);
                if (transposed) {
                    fetcher.columns(worker, scratch, m + row, 1, k, depth, lines, 0);
                    for (int i = 1; i < depth; i++) {
                        lines[i] = lines[i * Blocking.TRANSPOSED_PITCH];
                    }
                } else {
                    fetcher.rows(worker, scratch, m + row, 1, k, depth, lines, 0);
                }
                multiplier.take(blocks, row, k, lines, 0);
            }
        }
    }
}
