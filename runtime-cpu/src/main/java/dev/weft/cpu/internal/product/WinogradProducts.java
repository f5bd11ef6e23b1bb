package dev.weft.cpu.internal.product;

import static dev.weft.cpu.internal.loops.WinogradLoops.POINTS;
import static dev.weft.cpu.internal.loops.WinogradLoops.TAPS;

import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.math.Multiples;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Multiplies transformed patches by transformed filters. The filters are transformed a panel at a time, just before they are used.
 * Kept, they would take four times the memory.
 */
final class WinogradProducts {
    /** Plain loops pay for each row that they start, so they take many filters at a time. */
    private static final int PLAIN_COLUMNS = 256;

    private static final int TILED_COLUMNS = 48;
    private static final int SHORT_TILE_ROWS = 4;
    private static final int POINTS_PER_TAP = POINTS * POINTS / (TAPS * TAPS);
    private static final double TILE_GAIN = 0.5;
    private static final double SHORT_TILE_GAIN = 0.05;

    private final Blocking blocking;
    private final int channels;
    private final int allColumns;
    private final FilterReader filters;
    private final Packer packer;
    private final @Nullable Tile tile;
    private final @Nullable Tile shortTile;

    WinogradProducts(SizedConvolution convolution, FilterReader filters, SharedRoutines routines) {
        this.blocking = convolution.filters().blocking();
        this.channels = convolution.channels();
        this.allColumns = convolution.columns();
        this.filters = filters;
        this.packer = routines.packer(blocking);
        this.tile = routines.tile(blocking, blocking.fullTile(Tile.Layout.FETCHED_ROWS), TILE_GAIN);
        this.shortTile =
                tile == null ? null : routines.tile(blocking, blocking.shortTile(SHORT_TILE_ROWS, 1), SHORT_TILE_GAIN);
    }

    boolean hasTiles() {
        return tile != null;
    }

    WinogradLayout layout(int patches, int depth) {
        int step = blocking.columnStep();
        int columns = Multiples.evenShare(allColumns, tile == null ? PLAIN_COLUMNS : TILED_COLUMNS, step);
        return new WinogradLayout(patches, depth, columns, tile == null ? POINTS * columns : Blocking.SUMS_PITCH);
    }

    void reserve(ProductScratch scratch, ConvolutionScratch own, WinogradLayout layout) {
        own.filters.reserve(layout.depth() * columnsAtOnce(layout));
        filters.reserve(scratch, columnsAtOnce(layout));
        scratch.part();
        if (tile == null) {

            scratch.plain.reserve(layout.patches(), false);
        }
    }

    /** Sets the sums of so many patches with so many filters from {@code n} on. */
    void multiply(
            ContractionWorker worker,
            ProductScratch scratch,
            ConvolutionScratch own,
            WinogradLayout layout,
            Span factors,
            int patches,
            int n,
            int columns,
            Span sums) {
        own.filters.reserve(layout.depth() * columnsAtOnce(layout));
        int width = blocking.panelWidth();
        for (int column = 0; column < columns; column += columnsAtOnce(layout)) {
            int count = Math.min(columnsAtOnce(layout), columns - column);
            for (int channel = 0, block = 0; channel < channels; channel += layout.depth(), block++) {
                int depth = Math.min(layout.depth(), channels - channel);
                int length = depth * (int) Multiples.roundUp(count, width);
                readTaps(worker, scratch, own.filters, channel, depth, n + column, count);
                boolean last = channel + depth == channels;
                own.filters.evaluateColumns(length);
                for (int down = 0; down < POINTS; down++) {
                    float[][] row = own.filters.evaluateRow(down, length);
                    for (int across = 0; across < POINTS; across++) {
                        float[] panels = row[across];
                        int left = factors.start() + layout.factorsAt(block, down, across);
                        int to = sums.start() + layout.sumsAt(down, across) + column;
                        if (tile == null) {
                            multiplyPlainly(
                                    scratch,
                                    factors.array(),
                                    left,
                                    patches,
                                    panels,
                                    depth,
                                    count,
                                    sums.array(),
                                    to,
                                    layout.sumsPitch(),
                                    block > 0);
                        } else {
                            readAhead(
                                    scratch.lookahead,
                                    down * POINTS + across,
                                    last ? 0 : channel + depth,
                                    n + column + (last ? count : 0),
                                    depth,
                                    patches);
                            multiplyByTiles(
                                    scratch,
                                    factors.array(),
                                    left,
                                    patches,
                                    panels,
                                    depth,
                                    count,
                                    sums.array(),
                                    to,
                                    block > 0);
                        }
                    }
                }
            }
        }
    }

    private void readTaps(
            ContractionWorker worker,
            ProductScratch scratch,
            WinogradFilters target,
            int channel,
            int depth,
            int n,
            int columns) {
        int width = blocking.panelWidth();
        for (int tap = 0; tap < TAPS * TAPS; tap++) {
            filters.read(
                    worker,
                    scratch,
                    tap * channels + channel,
                    depth,
                    n,
                    columns,
                    target.tap(tap / TAPS, tap % TAPS),
                    0,
                    width,
                    depth * width);
        }
    }

    /** Has the tiles of each few points bring in one tap of the filters that come next. */
    private void readAhead(Lookahead ahead, int point, int channel, int n, int depth, int patches) {
        if (point % POINTS_PER_TAP == 0) {
            int steps = POINTS_PER_TAP
                    * (int) Multiples.ceilDiv(patches, blocking.tileRows())
                    * (blocking.columnStep() / blocking.panelWidth())
                    * depth;
            filters.point(ahead, point / POINTS_PER_TAP * channels + channel, depth, n < allColumns ? n : 0, steps);
        }
    }

    /** A tile finds one panel in the first-level cache, where the transform has left it. */
    private int columnsAtOnce(WinogradLayout layout) {
        return tile == null ? layout.columns() : blocking.columnStep();
    }

    private void multiplyByTiles(
            ProductScratch scratch,
            Object left,
            int leftAt,
            int rows,
            float[] panels,
            int depth,
            int columns,
            Object sums,
            int to,
            boolean adds) {
        Span part = scratch.part();
        Lookahead ahead = scratch.lookahead;
        for (int column = 0; column < columns; column += blocking.panelWidth()) {
            for (int row = 0; row < rows; row += blocking.tileRows()) {
                int height = Math.min(blocking.tileRows(), rows - row);
                Tile fitting =
                        Objects.requireNonNull(height <= SHORT_TILE_ROWS && shortTile != null ? shortTile : tile);
                int from = leftAt + row * Blocking.LEFT_PITCH;
                int at = to + row * Blocking.SUMS_PITCH + column;
                fitting.multiply(
                        left,
                        from,
                        panels,
                        column * depth,
                        adds ? part.array() : sums,
                        adds ? part.start() : at,
                        depth,
                        ahead.array(),
                        ahead.take(depth),
                        ahead.stride());
                if (adds) {
                    packer.addLines(
                            part.array(),
                            blocking.panelWidth(),
                            sums,
                            at,
                            Blocking.SUMS_PITCH,
                            part.start(),
                            Blocking.SUMS_PITCH,
                            height);
                }
            }
        }
    }

    private void multiplyPlainly(
            ProductScratch scratch,
            Object left,
            int leftAt,
            int rows,
            float[] panels,
            int depth,
            int columns,
            Object sums,
            int to,
            int pitch,
            boolean adds) {
        scratch.plain.multiply(
                left, leftAt, Tile.Layout.FETCHED_ROWS, rows, panels, 0, blocking.panelWidth(), depth, depth, columns);
        for (int row = 0; row < rows; row++) {
            scratch.plain.moveRow(row, columns, sums, to + row * pitch, adds);
        }
    }
}
