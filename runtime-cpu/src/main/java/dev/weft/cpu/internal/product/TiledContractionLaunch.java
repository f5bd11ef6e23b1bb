package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.launch.Seat;
import dev.weft.cpu.internal.math.Multiples;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Launches a matrix product by {@link Tile}s. A right operand that is not held in their panels is packed a block at a time. */
final class TiledContractionLaunch extends RowGroupLaunch {
    /** What reading one element of held panels costs, in multiply-adds. A model's weights come from memory. */
    private static final double PACKED_RIGHT_READ = 10;

    /** What starting a row of results costs. The prefetcher loses track, and fetches lines that another thread is writing. */
    private static final double RESULT_ROW = 2000;

    /** What a group's operand and sums may take of the first-level cache. Larger groups make fewer calls for each row. */
    private static final int GROUP_BYTES = 16 << 10;

    /** Beyond so many rows, packing the right operand is a small part of the product. */
    private static final int MOST_ROWS_TO_KEEP = 128;

    private final ContractionTiles tiles;
    private final PanelSource right;

    /** The blocks of a constant right operand, by their columns and then their depth. */
    private final Lookahead.Block @Nullable [][] packed;

    /** The buffer of a right operand whose blocks are worth keeping while it stays the same. */
    private final int keptSlot;

    private final boolean transposed;
    private final @Nullable Runs inPlace;

    /** The most rows that are fetched, multiplied and finished together. */
    private final int groupRows;

    TiledContractionLaunch(
            KernelForm form,
            long[] arguments,
            int threads,
            Contraction product,
            ContractionTiles tiles,
            SharedRoutines routines) {
        super(form, arguments, threads, product, limits(product, tiles), routines);
        this.tiles = tiles;
        this.right = new PanelSource(product, routines);

        boolean keeps =
                product.held() == null && size.batches() == 1 && size.rows() <= MOST_ROWS_TO_KEEP && size.depth() > 0;
        this.keptSlot = keeps ? product.rightSlot() : Contraction.NO_SLOT;
        this.transposed = !product.left().alongDepth();
        this.inPlace = tiles.inPlace() == null ? null : product.left().runs();
        long rowBytes = (blockDepth + Math.min(partition.columns(), size.columns()))
                * blocking.type().bytes();
        this.groupRows =
                (int) Math.max(1, Math.min(Blocking.TRANSPOSED_PITCH, GROUP_BYTES / rowBytes) / blocking.tileRows())
                        * blocking.tileRows();
        this.packed = product.packed() == null ? null : divide(product.packed());
    }

    private static Partition.Limits limits(Contraction product, ContractionTiles tiles) {
        Blocking blocking = product.blocking();
        boolean constant = product.packed() != null;
        return new Partition.Limits(
                Blocking.MAX_ROWS,
                blocking.maxColumns(product.blockDepth(), constant),
                product.left().alongDepth() ? blocking.tileRows() : Blocking.TRANSPOSED_PITCH,
                Math.max(blocking.columnStep(), tiles.last().columns()),
                Partition.LEFT_FETCH
                        + RESULT_ROW / (double) Math.max(1, product.size().depth()),
                constant ? PACKED_RIGHT_READ : Partition.RIGHT_FETCH);
    }

    private Lookahead.Block[][] divide(PackedOperand operand) {
        int depthBlocks = (int) Math.max(1, Multiples.ceilDiv(size.depth(), blockDepth));
        Lookahead.Block[][] blocks = new Lookahead.Block[(int) partition.columnBlocks(size)][depthBlocks];
        for (int i = 0; i < blocks.length; i++) {
            long n = partition.firstColumn(size, i);
            int columns = (int) Multiples.roundUp(partition.firstColumn(size, i + 1L) - n, blocking.panelWidth());
            Arrays.setAll(blocks[i], j -> {
                long k = (long) j * blockDepth;
                return new Lookahead.Block(operand.block(k, depthFrom(k), n, columns));
            });
        }
        return blocks;
    }

    @Override
    protected void begin(Seat seat, @Nullable Object[] buffers) {
        if (keptSlot != Contraction.NO_SLOT) {
            ProductScratch.of(seat, blocking.type()).kept.begin(seat, buffers[keptSlot]);
        }
    }

    @Override
    void reserve(ProductScratch scratch, int rows, int columns) {
        super.reserve(scratch, rows, columns);
        scratch.part(groupRows);
        right.room(scratch, depthFrom(0), columns);
    }

    @Override
    void multiplyBlock(
            ContractionWorker worker, ProductScratch scratch, long m, int rows, long n, int columns, long k) {
        int depth = depthFrom(k);
        int steps = Blocking.padded(depth);
        long stepsPerTileRow = Multiples.ceilDiv(columns, blocking.panelWidth()) * steps;
        Lookahead ahead = scratch.lookahead;
        Span kept = keptBlock(worker, scratch, k, n, columns);
        Object panels = (kept != null ? kept : right.room(scratch, depth, columns)).array();
        int panelsAt = kept != null ? kept.start() : right.provide(worker, scratch, k, depth, n, columns);
        if (packed != null) {
            ahead.begin(
                    packed[(int) partition.columnBlockAt(size, n)][(int) (k / blockDepth)],
                    tileRowsIn(rows) * stepsPerTileRow);
        } else {
            ahead.rest();
        }

        int pitch = earlierPitch(columns);
        Span earlier = earlierSums(scratch, rows, columns);
        Span products = scratch.part(groupRows);
        boolean readsSums = size.depth() > blockDepth && ahead.isIdle();
        Runs runs = depth == steps ? inPlace : null;
        int height;
        for (int row = 0; row < rows; row += height) {
            height = groupHeight(runs, m, row, rows);
            int leftAt = provideLeft(worker, scratch, runs, m, row, height, rows, k);
            int earlierAt = earlier.start() + row * pitch;
            if (readsSums) {
                ahead.follow(earlier, earlierAt, height * pitch, (int) (tileRowsIn(height) * stepsPerTileRow));
            }
            multiplyGroup(scratch, worker.line, leftAt, height, panels, panelsAt, columns, steps);
            complete(worker, products, earlier, earlierAt, m + row, height, n, columns, k);
        }
    }

    /** Returns the packed block, if a running loop lets it be kept from round to round. */
    private @Nullable Span keptBlock(ContractionWorker worker, ProductScratch scratch, long k, long n, int columns) {
        KeptPanels.Block block = keptSlot == Contraction.NO_SLOT
                ? null
                : scratch.kept.find(this, k, n, (int) blocking.packedLength(depthFrom(k), columns));
        if (block == null) {
            return null;
        }
        if (!block.isPacked) {
            right.fill(block.panels, worker, scratch, k, depthFrom(k), n, columns);
            block.isPacked = true;
        }
        return block.panels;
    }

    /** Ends a group where the left operand stops being one piece: with a run that is read in place, or with fetched columns. */
    private int groupHeight(@Nullable Runs runs, long m, int row, int rows) {
        int most = Math.min(groupRows, rows - row);
        if (transposed) {
            return Math.min(most, Blocking.TRANSPOSED_PITCH - row % Blocking.TRANSPOSED_PITCH);
        }
        return runs == null || most <= blocking.tileRows()
                ? most
                : Math.max(1, runs.linesFrom(m + row, most) / blocking.tileRows()) * blocking.tileRows();
    }

    /** Leaves a group's rows of the left operand in the worker's line, and returns where they start. */
    private int provideLeft(
            ContractionWorker worker,
            ProductScratch scratch,
            @Nullable Runs runs,
            long m,
            int row,
            int height,
            int rows,
            long k) {
        int read = tileRowsIn(height) * blocking.tileRows();
        if (runs != null && runs.linesFrom(m + row, read) == read) {
            int at = worker.locateLeft(m + row, k);
            if (at + (long) read * runs.pitch() <= Tile.LAST_LEFT_POSITION) {
                return at;
            }
        }
        int skipped = transposed ? row % Blocking.TRANSPOSED_PITCH : 0;
        if (!transposed) {
            leftFetcher.rows(worker, scratch, m + row, height, k, depthFrom(k), scratch.lines, 0);
        } else if (skipped == 0) {
            leftFetcher.columns(
                    worker,
                    scratch,
                    m + row,
                    Math.min(Blocking.TRANSPOSED_PITCH, rows - row),
                    k,
                    depthFrom(k),
                    scratch.lines,
                    0);
        }
        worker.line = scratch.lines;
        return skipped;
    }

    /** Leaves the products in the scratch memory's part. */
    private void multiplyGroup(
            ProductScratch scratch,
            Object left,
            int leftAt,
            int rows,
            Object panels,
            int panelsAt,
            int columns,
            int steps) {
        Span products = scratch.part();
        Lookahead ahead = scratch.lookahead;
        for (int row = 0; row < rows; row += blocking.tileRows()) {
            ContractionTiles.Sized tile = left != scratch.lines
                    ? Objects.requireNonNull(tiles.inPlace())
                    : rows - row >= blocking.tileRows() ? tiles.full() : tiles.last();
            for (int column = 0; column < columns; column += tile.columns()) {
                tile.tile()
                        .multiply(
                                left,
                                leftAt + row * tile.rowPitch(),
                                panels,
                                panelsAt + column * steps,
                                products.array(),
                                products.start() + row * Blocking.SUMS_PITCH + column,
                                steps,
                                ahead.array(),
                                ahead.take(steps),
                                ahead.stride());
            }
        }
    }

    private int tileRowsIn(int rows) {
        return (rows + blocking.tileRows() - 1) / blocking.tileRows();
    }
}
