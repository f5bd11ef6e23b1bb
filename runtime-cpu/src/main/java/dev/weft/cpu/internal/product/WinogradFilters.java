package dev.weft.cpu.internal.product;

import static dev.weft.cpu.internal.loops.WinogradLoops.POINTS;
import static dev.weft.cpu.internal.loops.WinogradLoops.TAPS;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.loops.WinogradLoops;
import java.util.Arrays;
import java.util.List;

/** One thread's panels of filters on their way through Winograd's transform. Each has an array of its own, which lets C2 vectorise that. */
final class WinogradFilters {
    /** For each column of the taps, its values at the six points. The first and the last are its outer taps. */
    private final float[][][] columns = new float[TAPS][POINTS][0];

    private final float[][] middleTaps = new float[TAPS][0];

    /** The values at one row of points. */
    private final float[][] row = new float[POINTS][0];

    void reserve(int length) {
        if (middleTaps[0].length >= length) {
            return;
        }
        for (float[][] panels : List.of(columns[0], columns[1], columns[2], middleTaps, row)) {
            Arrays.setAll(panels, any -> (float[]) Span.allocateInStep(DType.F32, length));
        }
    }

    /** Returns where the weights of a tap belong. */
    float[] tap(int down, int across) {
        return down == 1 ? middleTaps[across] : columns[across][down == 0 ? 0 : POINTS - 1];
    }

    /** Takes the first step, once all taps are in place. */
    void evaluateColumns(int length) {
        for (int across = 0; across < TAPS; across++) {
            WinogradLoops.evaluate(tap(0, across), tap(1, across), tap(2, across), columns[across], 1, length);
        }
    }

    /** Returns the transformed filters at one row of points. They last until the next call. */
    float[][] evaluateRow(int down, int length) {
        row[0] = columns[0][down];
        row[POINTS - 1] = columns[TAPS - 1][down];
        WinogradLoops.evaluate(row[0], columns[1][down], row[POINTS - 1], row, 1, length);
        return row;
    }
}
