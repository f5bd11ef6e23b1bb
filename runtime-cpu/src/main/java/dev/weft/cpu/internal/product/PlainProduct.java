package dev.weft.cpu.internal.product;

import static dev.weft.cpu.internal.loops.ProductLoops.ROWS;
import static dev.weft.cpu.internal.loops.ProductLoops.STEPS;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.loops.Moves;
import dev.weft.cpu.internal.loops.ProductLoops;
import dev.weft.cpu.internal.math.Multiples;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Multiplies blocks in plain loops, with the bits of a generated {@link Tile}: each sum adds its terms in order. Those loops
 * need an array for each row, so the panels are unpacked a slab at a time, which stays in the first-level cache while every
 * row meets it. A product of many rows and few columns is better <em>turned</em>, so that each column has an array and the loops
 * run down it. An instance serves one thread.
 */
final class PlainProduct {
    /** Enough rows to repay the unpacking, and few enough for their sums to stay in the second-level cache. */
    static final int MOST_ROWS = 3 * Blocking.TRANSPOSED_PITCH;

    /** The rows of a turned product, which make its loops long enough. */
    static final int MOST_TURNED_ROWS = 8 * Blocking.TRANSPOSED_PITCH;

    private static final int[] EDGE_STARTS = IntStream.range(0, Blocking.MAX_COLUMNS)
            .map(row -> row % ROWS * STEPS)
            .toArray();

    private static final int SLAB_BYTES = 20 << 10;
    private static final int DEEPEST_SLAB = 11 * STEPS;

    private final DType type;
    private final Moves.Move<Object, Object> copy;
    private final ProductLoops.Update longUpdate;
    private final ProductLoops.Update shortUpdate;
    private final ProductLoops.Addition addition;
    private final ProductLoops.Dealing dealing;
    private final Object zero;

    /** As a factor for a line of zeros it changes no sum, not even the sign of a zero. */
    private final Object minusZero;

    /** The factors of an update that has too few steps of its own. */
    private final Object edge;

    /** For each array of sums, where its factors start. */
    private int[] starts = {};

    private Object[] slab = {};
    private Object[] sums = {};
    private Object[] earlier = {};

    PlainProduct(DType type) {
        this.type = type;
        this.copy = Moves.copy(type);
        this.longUpdate = ProductLoops.update(type);
        this.shortUpdate = ProductLoops.shortUpdate(type);
        this.addition = ProductLoops.addition(type);
        this.dealing = ProductLoops.dealing(type);
        this.zero = Array.newInstance(type.storageType(), 1);
        this.minusZero = NdArray.scalar(type, -0.0).data();
        this.edge = Array.newInstance(type.storageType(), ROWS * STEPS);
    }

    /** Makes room for so many rows, and for their sums from earlier blocks of depth if there are any. */
    void reserve(int rows, boolean withEarlier) {
        slab = atLeast(slab, DEEPEST_SLAB);
        sums = atLeast(sums, (int) Multiples.roundUp(rows, ROWS));
        starts = starts.length >= sums.length ? starts : new int[sums.length];
        earlier = atLeast(earlier, withEarlier ? rows : 0);
    }

    /**
     * Sets the sums to a product. The left operand is in groups of {@link Blocking#TRANSPOSED_PITCH} rows, each of which takes
     * the room of as many fetched lines.
     *
     * @param panelDepth the steps that each panel has, of which {@code depth} are taken
     */
    void multiply(
            Object left,
            int leftAt,
            Tile.Layout layout,
            int rows,
            Object panels,
            int at,
            int panelWidth,
            int panelDepth,
            int depth,
            int columns) {
        begin(rows, columns);
        for (int row = 0; row < rows; row++) {
            starts[row] = leftAt + start(layout, row);
        }
        for (int k = 0; k < depth; k += slabDepth(columns)) {
            int steps = Math.min(slabDepth(columns), depth - k);
            for (int column = 0; column < columns; column += panelWidth) {
                dealing.run(
                        panels, at + column * panelDepth + k * panelWidth, panelWidth, slab, steps, column, panelWidth);
            }
            update(rows, left, k * layout.depthPitch(), layout.depthPitch(), steps, columns);
        }
    }

    /** Like {@link #multiply} for fetched rows and whole panels, but leaves the sums turned. */
    void multiplyTurned(Object left, int rows, Object panels, int at, int panelWidth, int depth, int columns) {
        begin(columns, rows);
        for (int column = 0; column < columns; column++) {
            starts[column] = column / panelWidth * panelWidth * depth + column % panelWidth;
        }
        for (int k = 0; k < depth; k += slabDepth(rows)) {
            int steps = Math.min(slabDepth(rows), depth - k);
            for (int step = 0; step < steps; step++) {
                copy.run(left, k + step, Blocking.LEFT_PITCH, slab[step], 0, 1, rows);
            }
            update(columns, panels, at + k * panelWidth, panelWidth, steps, rows);
        }
    }

    /** Puts the sums aside, having added them to those of earlier blocks unless they are the first. */
    void keep(int rows, int columns, boolean first) {
        reserve(rows, true);
        for (int row = 0; row < rows; row++) {
            if (first) {
                copy.run(sums[row], 0, 1, earlier[row], 0, 1, columns);
            } else {
                addition.run(sums[row], 0, earlier[row], 0, columns);
            }
        }
    }

    /** Adds what was {@linkplain #keep put aside} to the sums. */
    void addEarlier(int rows, int columns) {
        for (int row = 0; row < rows; row++) {
            addition.run(earlier[row], 0, sums[row], 0, columns);
        }
    }

    /** Copies or adds a row of the sums to a place in an array. */
    void moveRow(int row, int columns, Object target, int to, boolean adds) {
        if (adds) {
            addition.run(sums[row], 0, target, to, columns);
        } else {
            copy.run(sums[row], 0, 1, target, to, 1, columns);
        }
    }

    /** Copies some rows of turned sums to an array, where they lie {@link Blocking#SUMS_PITCH} apart. */
    void moveTurnedRows(int row, int rows, int columns, Object target, int to) {
        for (int column = 0; column < columns; column++) {
            copy.run(sums[column], row, 1, target, to + column, Blocking.SUMS_PITCH, rows);
        }
    }

    private static int start(Tile.Layout layout, int row) {
        int inGroup = row % Blocking.TRANSPOSED_PITCH;
        return (row - inGroup) * Blocking.LEFT_PITCH + inGroup * layout.rowPitch();
    }

    /** Clears so many arrays of sums. Those that only fill the last update get the first factors, and are never read. */
    private void begin(int arrays, int length) {
        reserve(arrays, false);
        for (int i = 0; i < Multiples.roundUp(arrays, ROWS); i++) {
            clear(sums[i], length);
            starts[i] = 0;
        }
    }

    private int slabDepth(int length) {
        return Math.min(DEEPEST_SLAB, SLAB_BYTES / type.bytes() / Math.max(1, length) / STEPS * STEPS);
    }

    /** Adds the slab's products to so many arrays of sums. */
    private void update(int arrays, Object factors, int at, int stepPitch, int steps, int length) {
        ProductLoops.Update update = length < ProductLoops.SHORTEST_LONG_ROW ? shortUpdate : longUpdate;
        int whole = steps / STEPS * STEPS;
        for (int step = steps; step % STEPS != 0; step++) {
            clear(slab[step], length);
        }
        copy.run(minusZero, 0, 0, edge, 0, 1, ROWS * STEPS);
        for (int first = 0; first < arrays; first += ROWS) {
            for (int step = 0; step < whole; step += STEPS) {
                update.run(sums, first, slab, step, factors, starts, at + step * stepPitch, stepPitch, length);
            }
            if (whole < steps) {
                for (int i = 0; i < ROWS; i++) {
                    copy.run(
                            factors,
                            at + starts[first + i] + whole * stepPitch,
                            stepPitch,
                            edge,
                            i * STEPS,
                            1,
                            steps - whole);
                }
                update.run(sums, first, slab, whole, edge, EDGE_STARTS, 0, 1, length);
            }
        }
    }

    private void clear(Object row, int columns) {
        copy.run(zero, 0, 0, row, 0, 1, columns);
    }

    private Object[] atLeast(Object[] rows, int count) {
        if (rows.length >= count) {
            return rows;
        }
        Object[] more = Arrays.copyOf(rows, count);
        for (int row = rows.length; row < count; row++) {
            more[row] = Span.allocateInStep(type, Blocking.MAX_COLUMNS);
        }
        return more;
    }
}
