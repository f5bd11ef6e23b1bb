package dev.weft.cpu.internal.product;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.launch.Seat;
import dev.weft.cpu.internal.math.Multiples;
import java.lang.reflect.Array;
import java.util.List;
import java.util.stream.Stream;

/** One thread's memory for the matrix products of one element type. */
final class ProductScratch {
    private static final List<Seat.Equipment<ProductScratch>> BY_TYPE = Stream.of(DType.values())
            .<Seat.Equipment<ProductScratch>>map(type -> seat -> new ProductScratch(type))
            .toList();

    /** Enough for the widest panel's columns, and for the most rows that are fetched together. */
    private static final int LINES = 64;

    final Object lines;

    /** A line to pad with. */
    final Object zeros;

    /** For each row of a chain's task, what it has folded so far. */
    final double[] totals = new double[AttentionTask.MOST_ROWS];

    final double[] perLine = new double[Blocking.GROUP];

    final Lookahead lookahead;
    final KeptPanels kept;
    final PlainProduct plain;

    private final DType type;
    private Span left;
    private Span panels;
    private Span sums;
    private Span part;

    ProductScratch(DType type) {
        this.type = type;
        this.lines = allocate(LINES * Blocking.LEFT_PITCH);
        this.zeros = allocate(Blocking.SUMS_PITCH);
        this.lookahead = new Lookahead(type, new Span(zeros, 0, 1));
        this.panels = Span.allocate(type, 0);
        this.kept = new KeptPanels(type);
        this.plain = new PlainProduct(type);
        this.left = panels;
        this.sums = panels;
        this.part = panels;
    }

    static ProductScratch of(Seat seat, DType type) {
        return seat.equipment(BY_TYPE.get(type.ordinal()));
    }

    /** Returns room for the left operand of a {@link PlainProduct} of so many rows. */
    Object left(int rows) {
        int length = (int) Multiples.roundUp(rows, Blocking.TRANSPOSED_PITCH) * Blocking.LEFT_PITCH;
        left = left.length() >= length ? left : new Span(allocate(length), 0, length);
        return left.array();
    }

    Span panels(int length) {
        panels = atLeast(panels, length);
        return panels;
    }

    Span sums(int rows) {
        return sums(rows, Blocking.SUMS_PITCH);
    }

    Span sums(int rows, int pitch) {
        sums = atLeast(sums, (rows + Blocking.MOST_TILE_ROWS) * pitch);
        return sums;
    }

    /** Returns room for the products of one row of tiles. */
    Span part() {
        return part(Blocking.MOST_TILE_ROWS);
    }

    /** Returns the same room, grown if need be to hold so many rows. */
    Span part(int rows) {
        part = atLeast(part, Math.max(rows, Blocking.MOST_TILE_ROWS) * Blocking.SUMS_PITCH);
        return part;
    }

    private Span atLeast(Span span, int length) {
        return span.length() >= length ? span : Span.allocate(type, Math.max(length, span.length() * 3L / 2));
    }

    private Object allocate(int length) {
        return Array.newInstance(type.storageType(), length);
    }
}
