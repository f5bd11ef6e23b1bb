package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.launch.KernelForm;
import java.util.Objects;
import java.util.Optional;

/** Launches the product of a few rows and a {@link NarrowWeight}, whose codes go from memory straight to registers. */
final class StreamingLaunch extends RowGroupLaunch {
    /** More rows than this widen each code so often that they are better served by widened panels. */
    private static final int MOST_ROWS = 8;

    private static final double GAIN = 0.6;

    /** More sums than these spill. */
    private static final int MOST_SUMS = 8;

    record Tiles(StreamingTile tile, StreamingRoutine shape) {}

    private final NarrowWeight weight;
    private final Tiles tiles;

    StreamingLaunch(
            KernelForm form, long[] arguments, int threads, Contraction product, Tiles tiles, SharedRoutines routines) {
        super(form, arguments, threads, product, limits(product, tiles), routines);
        this.weight = (NarrowWeight) Objects.requireNonNull(product.held());
        this.tiles = tiles;
    }

    /** Returns the tile for a product, if it has few rows and the tile is ready. */
    static Optional<Tiles> tilesFor(Contraction product, Decoding decoding, SharedRoutines routines) {
        long rows = product.size().rows();
        if (rows > MOST_ROWS || !product.left().alongDepth()) {
            return Optional.empty();
        }
        Blocking blocking = product.blocking();
        int vectors = blocking.panelVectors();
        int height = rows == 1 ? 1 : rows == 2 || 4 * vectors > MOST_SUMS ? 2 : 4;
        // A single row keeps the memory busier with more panels at once, if zeros and scales leave it the registers.
        Optional<Tiles> wide = height == 1 && !decoding.adjusts()
                ? ready(blocking, decoding, height, MOST_SUMS, routines)
                : Optional.empty();
        return wide.or(() -> ready(blocking, decoding, height, MOST_SUMS / 2, routines));
    }

    private static Optional<Tiles> ready(
            Blocking blocking, Decoding decoding, int rows, int sums, SharedRoutines routines) {
        int panels = Math.min(
                Math.max(1, sums / rows / blocking.panelVectors()), blocking.widestTile() / blocking.panelWidth());
        StreamingRoutine shape = new StreamingRoutine(decoding, blocking.panelWidth(), rows, panels);
        return Optional.ofNullable(routines.generated(shape, GAIN)).map(tile -> new Tiles(tile, shape));
    }

    private static Partition.Limits limits(Contraction product, Tiles tiles) {
        int step = Math.max(product.blocking().columnStep(), tiles.shape.columns());
        return new Partition.Limits(MOST_ROWS, Blocking.MAX_COLUMNS, MOST_ROWS, step, Partition.LEFT_FETCH, 0);
    }

    @Override
    void multiplyBlock(
            ContractionWorker worker, ProductScratch scratch, long m, int rows, long n, int columns, long k) {
        int depth = depthFrom(k);
        Span products = scratch.part();
        leftFetcher.rows(worker, scratch, m, rows, k, depth, scratch.lines, 0);
        for (int first = 0; first < columns; first += tiles.shape.columns()) {
            for (int row = 0; row < rows; row += tiles.shape.rows()) {
                tiles.tile.multiply(
                        weight.codes.panels().array(),
                        weight.codes.offset(k, depth, n + first),
                        weight.zeros,
                        weight.scales,
                        (int) n + first,
                        (float[]) scratch.lines,
                        row * Blocking.LEFT_PITCH,
                        (float[]) products.array(),
                        products.start() + row * Blocking.SUMS_PITCH + first,
                        depth);
            }
        }
        addPaddingStep(packer, scratch, depth, products.array(), products.start(), rows * Blocking.SUMS_PITCH);
        Span earlier = earlierSums(scratch, rows, columns);
        complete(worker, products, earlier, earlier.start(), m, rows, n, columns, k);
    }
}
