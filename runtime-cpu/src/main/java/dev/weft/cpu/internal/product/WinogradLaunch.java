package dev.weft.cpu.internal.product;

import static dev.weft.cpu.internal.loops.WinogradLoops.POINTS;
import static dev.weft.cpu.internal.loops.WinogradLoops.RESULTS;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.launch.Launch;
import dev.weft.cpu.internal.launch.Lease;
import dev.weft.cpu.internal.launch.Seat;
import dev.weft.cpu.internal.launch.Worker;
import dev.weft.cpu.internal.loops.LineTransform;
import dev.weft.cpu.internal.math.Multiples;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Launches a convolution of 3 by 3 taps as Winograd's F(4x4, 3x3), which takes a quarter of the multiplications. The result is cut
 * into <em>patches</em> of 4 by 4, numbered through all images. A task transforms the 6 by 6 pixels under each of its patches,
 * multiplies them by one block of filters after another, and transforms the sums back. All of that stays in its cache.
 */
public final class WinogradLaunch extends Launch {
    private static final int DEEPEST_BLOCK = 128;

    // A task has enough patches to repay transforming the filters, and no more than its transformed pixels have room
    // for.
    private static final int FEWEST_PATCHES = 18;
    private static final int MOST_PATCHES = 60;
    private static final int FACTORS = 224 << 10;

    // What transforming a patch and a filter cost, in multiply-adds of each of the products.
    private static final double PATCH_COST = 9;
    private static final double FILTER_COST = 6;

    /** How far apart the band's rows are. Six of them about fill the first-level cache. */
    private static final int BAND_PITCH = 2320;

    private static final int[] BAND_ROWS = positions(POINTS, row -> row * BAND_PITCH);
    private static final int[] RESULT_COLUMNS = positions(RESULTS, column -> column * Blocking.SUMS_PITCH);

    private final SizedConvolution convolution;
    private final PixelReader pixels;
    private final WinogradProducts products;
    private final WinogradRepair repair;
    private final @Nullable LineTransform generatedSpread;
    private final @Nullable LineTransform generatedGather;
    private final Lease<ConvolutionScratch> plainScratch = new Lease<>(ConvolutionScratch.FOR_PLAIN_LOOPS);
    private final long patchesAcross;
    private final long patchesDown;
    private final ProductSize size;
    private final Partition partition;
    private final WinogradLayout layout;

    // The lines that the transforms take, as far as they depend on the layout.
    private final int[] bandColumns;
    private final int[][] factorsAcross;
    private final int[] sumsDown;
    private final int[] sumsAcross;

    WinogradLaunch(
            KernelForm form, long[] arguments, int threads, SizedConvolution convolution, SharedRoutines routines) {
        super(form, arguments, threads);
        Blocking blocking = convolution.filters().blocking();
        FilterReader filters = new FilterReader(convolution.filters(), routines);
        int depth = blockDepth(convolution.channels());
        this.convolution = convolution;
        this.pixels = new PixelReader(convolution, routines);
        this.products = new WinogradProducts(convolution, filters, routines);
        this.repair = new WinogradRepair(convolution, pixels, filters, depth);
        this.generatedSpread = WinogradRoutine.SPREAD.generated(routines);
        this.generatedGather = WinogradRoutine.GATHER.generated(routines);
        this.patchesAcross = Multiples.ceilDiv(convolution.result().width(), RESULTS);
        this.patchesDown = Multiples.ceilDiv(convolution.result().height(), RESULTS);
        this.size = new ProductSize(
                1, convolution.images() * patchesDown * patchesAcross, convolution.columns(), convolution.channels());
        this.partition = Partition.choose(limits(blocking, convolution), size, threads);
        this.layout = products.layout(partition.rows(), depth);
        this.bandColumns = positions(POINTS, column -> column * depth);
        this.factorsAcross = new int[(int) Multiples.ceilDiv(convolution.channels(), depth) * POINTS][];
        Arrays.setAll(
                factorsAcross, i -> positions(POINTS, across -> layout.factorsAt(i / POINTS, i % POINTS, across)));
        this.sumsDown = positions(POINTS, down -> layout.sumsAt(down, 0));
        this.sumsAcross = positions(POINTS, across -> layout.sumsAt(0, across));
    }

    /** Returns how many channels are multiplied in one go. */
    public static int blockDepth(long channels) {
        return Multiples.evenShare(channels, DEEPEST_BLOCK, Blocking.ALIGNMENT);
    }

    private static Partition.Limits limits(Blocking blocking, SizedConvolution convolution) {
        int fitting = FACTORS / (POINTS * POINTS) / convolution.channels();
        return new Partition.Limits(
                Math.max(FEWEST_PATCHES, Math.min(MOST_PATCHES, fitting)),
                convolution.columns(),
                blocking.tileRows(),
                blocking.columnStep(),
                PATCH_COST,
                FILTER_COST);
    }

    private static int[] positions(int count, IntUnaryOperator position) {
        int[] positions = new int[count];
        Arrays.setAll(positions, position);
        return positions;
    }

    @Override
    public long tasks() {
        return partition.tasks(size);
    }

    @Override
    protected void reserve(Seat seat) {
        ProductScratch scratch = ProductScratch.of(seat, DType.F32);
        ConvolutionScratch own = scratch(seat);
        band(own);
        factors(own);
        sums(own);
        products.reserve(scratch, own, layout);
    }

    @Override
    public void runTask(Worker ofSeat, Seat seat, long task) {
        ContractionWorker worker = (ContractionWorker) ofSeat;
        ProductScratch scratch = ProductScratch.of(seat, DType.F32);
        ConvolutionScratch own = scratch(seat);
        long first = task % partition.rowBlocks(size) * partition.rows();
        int patches = (int) Math.min(partition.rows(), size.rows() - first);
        int firstColumn = (int) (task / partition.rowBlocks(size)) * partition.columns();
        int endColumn = Math.min(firstColumn + partition.columns(), convolution.columns());

        int longest = ((BAND_PITCH - Blocking.ALIGNMENT) / layout.depth() - (POINTS - RESULTS)) / RESULTS;
        for (int row = 0, count; row < patches; row += count) {
            count = inOneRow(first + row, Math.min(longest, patches - row));
            transformPixels(worker, own, first + row, count, row);
        }
        for (int n = firstColumn; n < endColumn; n += layout.columns()) {
            int columns = Math.min(layout.columns(), endColumn - n);
            products.multiply(worker, scratch, own, layout, factors(own), patches, n, columns, sums(own));
            for (int row = 0, count; row < patches; row += count) {
                count = inOneRow(first + row, Math.min(ConvolutionScratch.STRIP / RESULTS, patches - row));
                finishPatches(worker, scratch, own, first + row, count, row, n, columns);
            }
        }
    }

    /** Returns how many patches from this one on lie side by side, but at most so many. */
    private int inOneRow(long patch, int most) {
        return (int) Math.min(most, patchesAcross - patch % patchesAcross);
    }

    /** Fills so many rows of the products' left operands. Neighbouring patches share the first step, which goes down the columns. */
    private void transformPixels(ContractionWorker worker, ConvolutionScratch own, long patch, int count, int row) {
        long image = patch / patchesAcross / patchesDown;
        long top = patch / patchesAcross % patchesDown * RESULTS
                - convolution.stencil().down().before();
        long left =
                patch % patchesAcross * RESULTS - convolution.stencil().across().before();
        LineTransform spread = generatedSpread != null ? generatedSpread : own.transforms.spread;
        int width = (count - 1) * RESULTS + POINTS;
        int pitch = layout.depth();
        float[] band = (float[]) band(own).array();
        int bandAt = band(own).start();
        float[] factors = (float[]) factors(own).array();
        int factorsAt = factors(own).start() + row * Blocking.LEFT_PITCH;
        for (int channel = 0, block = 0; channel < convolution.channels(); channel += pitch, block++) {
            int depth = Math.min(pitch, convolution.channels() - channel);
            for (int y = 0; y < POINTS; y++) {
                pixels.read(worker, image, top + y, left, width, channel, depth, band, bandAt + BAND_ROWS[y], pitch);
            }
            spread.apply(band, BAND_ROWS, bandAt, 0, band, BAND_ROWS, bandAt, 0, width * pitch, 1);
            for (int down = 0; down < POINTS; down++) {
                spread.apply(
                        band,
                        bandColumns,
                        bandAt + BAND_ROWS[down],
                        RESULTS * pitch,
                        factors,
                        factorsAcross[block * POINTS + down],
                        factorsAt,
                        Blocking.LEFT_PITCH,
                        depth,
                        count);
            }
        }
    }

    /** Turns so many rows of the products into results, and runs the epilogue on them. */
    private void finishPatches(
            ContractionWorker worker,
            ProductScratch scratch,
            ConvolutionScratch own,
            long patch,
            int count,
            int row,
            int n,
            int columns) {
        long image = patch / patchesAcross / patchesDown;
        long top = patch / patchesAcross % patchesDown * RESULTS;
        long x = patch % patchesAcross * RESULTS;
        int width = (int) Math.min(count * (long) RESULTS, convolution.result().width() - x);
        LineTransform gather = generatedGather != null ? generatedGather : own.transforms.gather;
        int pitch = layout.sumsPitch();
        float[] sums = (float[]) sums(own).array();
        int at = sums(own).start() + row * pitch;
        gather.apply(sums, sumsDown, at, pitch, sums, sumsDown, at, pitch, POINTS * layout.columns(), count);
        for (int y = 0; y < Math.min(RESULTS, convolution.result().height() - top); y++) {
            boolean suspect = gather.apply(
                    sums,
                    sumsAcross,
                    at + sumsDown[y],
                    pitch,
                    (float[]) own.results.array(),
                    RESULT_COLUMNS,
                    own.results.start(),
                    RESULTS * Blocking.SUMS_PITCH,
                    columns,
                    count);
            if (suspect) {
                repair.run(worker, scratch, own, image, top + y, x, width, n, columns);
            }
            convolution.finish(worker, image, top + y, x, width, n, columns, own.results);
        }
    }

    private static Span band(ConvolutionScratch own) {
        return own.band(POINTS * BAND_PITCH);
    }

    private Span factors(ConvolutionScratch own) {
        return own.factors(layout.factorsLength(factorsAcross.length / POINTS));
    }

    private Span sums(ConvolutionScratch own) {
        return own.sums(layout.sumsLength() + Blocking.ALIGNMENT);
    }

    private ConvolutionScratch scratch(Seat seat) {
        return products.hasTiles() ? seat.equipment(ConvolutionScratch.OF_SEAT) : plainScratch.at(seat);
    }
}
