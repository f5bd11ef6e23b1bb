package dev.weft.cpu.internal.product;

import static dev.weft.cpu.internal.loops.WindowSums.PITCH;
import static dev.weft.cpu.internal.loops.WindowSums.PIXELS;
import static dev.weft.cpu.internal.loops.WindowSums.WEIGHT_PITCH;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.launch.Launch;
import dev.weft.cpu.internal.launch.Seat;
import dev.weft.cpu.internal.launch.Worker;
import dev.weft.cpu.internal.loops.WindowSums;
import dev.weft.cpu.internal.math.Multiples;
import dev.weft.internal.kernel.ConvolutionKernel;
import org.jspecify.annotations.Nullable;

/**
 * Launches a convolution whose groups are small, such as a depthwise one or a first layer. A task goes down a strip of the result, for a block of
 * groups. It keeps the rows under the window in a ring, so that each is fetched once and is in the cache when the {@link WindowSums}
 * read it.
 */
final class WindowLaunch extends Launch {
    private static final int TASKS_PER_THREAD = 4;

    /** The strips beside a task's, and its other channels, should be taken while their rows are still in the cache. */
    private static final int MOST_ROWS = 28;

    /** Each band fetches again the rows that it shares with the one above. */
    private static final int FEWEST_ROWS = 7;

    /** Rows of planes are short, and the processor prefetches along them only if they are read whole. */
    private static final int WIDEST_STRIP_OF_PLANES = 512;

    /** The weights of a longer row of taps would not fit the registers beside the sums. */
    private static final int MOST_NEIGHBOURS = 7;

    private final SizedConvolution convolution;
    private final ConvolutionKernel.Slide down;
    private final ConvolutionKernel.Slide across;
    private final PixelReader pixels;
    private final FilterReader filters;
    private final WindowRoutine routine;
    private final @Nullable WindowSums generated;

    // What each group has.
    private final int groupChannels;
    private final int groupFilters;
    private final int terms;

    // A task's share of each axis, and the number of shares.
    private final int groups;
    private final int width;
    private final long height;
    private final long groupBlocks;
    private final long strips;
    private final long bands;

    private final boolean planar;

    // How far apart the ring's pixels, channels and rows are.
    private final int pixelPitch;
    private final int channelPitch;
    private final int rowPitch;

    WindowLaunch(
            KernelForm form, long[] arguments, int threads, SizedConvolution convolution, SharedRoutines routines) {
        super(form, arguments, threads);
        SizedConvolution.Plane result = convolution.result();
        long allGroups = convolution.stencil().groups();
        this.convolution = convolution;
        this.down = convolution.stencil().down();
        this.across = convolution.stencil().across();
        this.groupChannels = (int) (convolution.channels() / allGroups);
        this.groupFilters = (int) (convolution.columns() / allGroups);
        this.terms = convolution.stencil().taps() * groupChannels;
        this.pixels = new PixelReader(convolution, routines);
        this.filters = new FilterReader(convolution.filters(), routines);
        this.planar = convolution.method() == SizedConvolution.Method.PLANE_SUMS;
        this.pixelPitch = planar ? 1 : PITCH;
        this.routine = new WindowRoutine(across.stride(), pixelPitch, neighbours(), reading());
        this.generated = routine.generated(routines);
        this.groups = Multiples.evenShare(
                allGroups,
                WindowSums.MOST_CHANNELS / Math.max(groupChannels, groupFilters),
                WindowSums.groupStep(groupFilters));
        this.width =
                Multiples.evenShare(result.width(), planar ? WIDEST_STRIP_OF_PLANES : ConvolutionScratch.STRIP, PIXELS);
        this.groupBlocks = Multiples.ceilDiv(allGroups, groups);
        this.strips = Multiples.ceilDiv(result.width(), width);
        this.height = bandHeight(threads);
        this.bands = Multiples.ceilDiv(result.height(), height);
        this.channelPitch = planar ? covered(width) : 1;
        this.rowPitch = planar ? groupChannels * channelPitch : (covered(width) | 1) * PITCH;
    }

    @Override
    public long tasks() {
        return convolution.images() * bands * strips * groupBlocks;
    }

    @Override
    protected void reserve(Seat seat) {
        ConvolutionScratch scratch = seat.equipment(ConvolutionScratch.OF_SEAT);
        ring(scratch);
        weights(scratch);
        scratch.offsets(terms);
        filters.reserve(ProductScratch.of(seat, DType.F32), WEIGHT_PITCH);
    }

    @Override
    public void runTask(Worker ofSeat, Seat seat, long task) {
        ContractionWorker worker = (ContractionWorker) ofSeat;
        ConvolutionScratch scratch = seat.equipment(ConvolutionScratch.OF_SEAT);
        int firstGroup = (int) (task % groupBlocks) * groups;
        long x = task / groupBlocks % strips * width;
        long firstY = task / groupBlocks / strips % bands * height;
        long image = task / groupBlocks / strips / bands;
        int ownGroups = (int) Math.min(groups, convolution.stencil().groups() - firstGroup);
        int count = (int) Math.min(width, convolution.result().width() - x);
        int n = firstGroup * groupFilters;
        int columns = ownGroups * groupFilters;

        Span weights = weights(scratch);
        Blocking blocking = convolution.filters().blocking();
        int skipped = n % blocking.columnStep();
        filters.read(
                worker,
                ProductScratch.of(seat, DType.F32),
                0,
                terms,
                n - skipped,
                skipped + columns,
                (float[]) weights.array(),
                weights.start(),
                WEIGHT_PITCH,
                blocking.panelWidth());

        Span ring = ring(scratch);
        // Rows are counted from the top of the padding.
        long unread = 0;
        for (long y = firstY; y < Math.min(firstY + height, convolution.result().height()); y++) {
            long top = y * down.stride();
            for (unread = Math.max(unread, top); unread < top + down.span(); unread++) {
                readRow(worker, ring, image, unread, x, count, firstGroup, ownGroups);
            }
            locateTerms(top, scratch.offsets(terms));
            for (int first = 0; first < count; first += ConvolutionScratch.STRIP) {
                int piece = Math.min(ConvolutionScratch.STRIP, count - first);
                sumPiece(scratch, first, piece, ownGroups, weights.start() + skipped);
                convolution.finish(worker, image, y, x + first, piece, n, columns, scratch.results);
            }
        }
    }

    private void readRow(
            ContractionWorker worker,
            Span ring,
            long image,
            long row,
            long x,
            int count,
            int firstGroup,
            int ownGroups) {
        long y = row - down.before();
        long left = x * across.stride() - across.before();
        float[] target = (float[]) ring.array();
        int at = ring.start() + placeInRing(row);
        if (planar) {
            pixels.readPlanes(worker, image, y, left, covered(count), target, at, channelPitch);
        } else {
            pixels.read(
                    worker,
                    image,
                    y,
                    left,
                    covered(count),
                    firstGroup * groupChannels,
                    ownGroups * groupChannels,
                    target,
                    at,
                    PITCH);
        }
    }

    /** A group's last vector may reach into the results of the next, which come later. */
    private void sumPiece(ConvolutionScratch scratch, int first, int count, int ownGroups, int weightsAt) {
        Span ring = ring(scratch);
        float[] weights = (float[]) weights(scratch).array();
        int[] offsets = scratch.offsets(terms);
        WindowSums windows = generated != null ? generated : routine.plain(scratch.windows);
        int together = isDepthwise() ? ownGroups : 1;
        for (int group = 0; group < ownGroups; group += together) {
            for (int pixel = 0; pixel < count; pixel += PIXELS) {
                windows.sum(
                        (float[]) ring.array(),
                        ring.start() + (first + pixel) * across.stride() * pixelPitch + group * groupChannels,
                        offsets,
                        terms,
                        weights,
                        weightsAt + group * groupFilters,
                        (float[]) scratch.results.array(),
                        scratch.results.start() + pixel * Blocking.SUMS_PITCH + group * groupFilters,
                        together * groupFilters);
            }
        }
    }

    /** Products give each thread a range of rows. Where the bands can follow those, a thread finds its pixels in its own cache. */
    private long bandHeight(int threads) {
        long rows = convolution.result().height();
        long others = Math.max(1, convolution.images() * strips * groupBlocks);
        long wanted = Math.max(
                Multiples.ceilDiv(rows, MOST_ROWS),
                threads == 1 ? 1 : Multiples.ceilDiv(TASKS_PER_THREAD * (long) threads, others));
        long count = convolution.images() == 1 && rows >= FEWEST_ROWS * (long) threads
                ? Multiples.roundUp(wanted, threads)
                : wanted;
        return Math.max(Math.min(rows, FEWEST_ROWS), Math.max(1, Multiples.ceilDiv(rows, count)));
    }

    private boolean isDepthwise() {
        return groupChannels == 1 && groupFilters == 1;
    }

    private int neighbours() {
        return isDepthwise() && across.dilation() == 1 && across.taps() <= MOST_NEIGHBOURS ? across.taps() : 1;
    }

    private WindowRoutine.Reading reading() {
        if (isDepthwise()) {
            return WindowRoutine.Reading.DEPTHWISE;
        }
        long vectors =
                Multiples.ceilDiv(groupFilters, convolution.filters().blocking().lanes());
        return vectors % 2 == 0 ? WindowRoutine.Reading.WIDE_GROUP : WindowRoutine.Reading.NARROW_GROUP;
    }

    private Span ring(ConvolutionScratch scratch) {
        return scratch.band(down.span() * rowPitch);
    }

    private Span weights(ConvolutionScratch scratch) {
        return scratch.factors(terms * WEIGHT_PITCH);
    }

    /** Returns how many pixels of a row lie under so many windows. */
    private int covered(int count) {
        return (count - 1) * across.stride() + across.span();
    }

    private int placeInRing(long row) {
        return (int) (row % down.span()) * rowPitch;
    }

    private void locateTerms(long top, int[] offsets) {
        for (int row = 0, term = 0; row < down.taps(); row++) {
            int start = placeInRing(top + (long) row * down.dilation());
            for (int column = 0; column < across.taps(); column++) {
                for (int channel = 0; channel < groupChannels; channel++) {
                    offsets[term++] = start + column * across.dilation() * pixelPitch + channel * channelPitch;
                }
            }
        }
    }
}
