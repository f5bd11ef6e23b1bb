package dev.weft.cpu.internal.product;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.launch.Lease;
import dev.weft.cpu.internal.launch.Seat;
import dev.weft.cpu.internal.loops.PlainWindowSums;
import dev.weft.cpu.internal.loops.StagedTransforms;
import dev.weft.internal.backend.HostMemory;

/** One thread's memory for convolutions, beside its {@link ProductScratch}. */
final class ConvolutionScratch {
    static final Seat.Equipment<ConvolutionScratch> OF_SEAT = seat -> new ConvolutionScratch(true);

    /** Winograd's plain loops need several times the room of its tiles, which a warm program should not keep. */
    static final Lease.Kind<ConvolutionScratch> FOR_PLAIN_LOOPS = new Lease.Kind<>(() -> new ConvolutionScratch(false));

    /** The most results of one row that are finished together. */
    static final int STRIP = 32;

    /** Rows of results, which lie {@link Blocking#SUMS_PITCH} apart. */
    final Span results;

    final WinogradFilters filters = new WinogradFilters();
    final PlainWindowSums windows = new PlainWindowSums(Blocking.SUMS_PITCH);
    final StagedTransforms transforms = new StagedTransforms();

    /** An aligned span may be part of a slab, which others keep alive. */
    private final boolean aligned;

    private Span band = Span.allocate(DType.F32, 0);
    private Span factors = band;
    private Span sums = band;
    private int[] offsets = {};

    private ConvolutionScratch(boolean aligned) {
        this.aligned = aligned;
        this.results = atLeast(band, STRIP * Blocking.SUMS_PITCH);
    }

    /** Returns room for rows of the image. */
    Span band(int length) {
        band = atLeast(band, length);
        return band;
    }

    /** Returns room for Winograd's transformed pixels, or for the filters of window sums. */
    Span factors(int length) {
        factors = atLeast(factors, length);
        return factors;
    }

    /** Returns room for Winograd's products. */
    Span sums(int length) {
        sums = atLeast(sums, length);
        return sums;
    }

    int[] offsets(int length) {
        offsets = offsets.length >= length ? offsets : new int[length];
        return offsets;
    }

    private Span atLeast(Span span, int length) {
        if (span.length() >= length) {
            return span;
        }
        long grown = Math.max(length, span.length() * 5L / 4);
        return aligned
                ? Span.allocate(DType.F32, grown)
                : new Span(HostMemory.INSTANCE.allocate(DType.F32, grown), 0, (int) grown);
    }
}
