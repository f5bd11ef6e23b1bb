package dev.weft.cpu.internal.product;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.math.Multiples;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * Reads keys or values where they lie, for the few rows of a decoding step, which could not repay packing them. It takes those whose
 * lines run along the product's columns.
 */
final class InPlaceFactor extends AttentionFactor {
    private static final double TILE_GAIN = 0.4;

    /** The slab that tiles cross and the one that they read ahead in both stay in the first-level cache. */
    private static final int SLAB_BYTES = 8 << 10;

    /** With fewer steps, a tile would spend much of its time on loading and storing its sums. */
    private static final int SHALLOWEST_SLAB = 32;

    private final DType stored;
    private final Runs runs;
    private final Packer packer;
    private final int tileRows;
    private final int lastRows;
    private final int tileColumns;
    private final int slabDepth;

    // Null until they are generated. The last takes the rows that whole tiles leave.
    private final @Nullable InPlaceTile tile;
    private final @Nullable InPlaceTile lastTile;

    /** Creates a factor for products of at most so many rows, given a packer that adds lines of f32. */
    InPlaceFactor(
            boolean isValues,
            int width,
            AttentionLaunch.StoredFactor operand,
            int rows,
            int lanes,
            Packer packer,
            SharedRoutines routines) {
        super(isValues, width);
        this.stored = operand.type();
        this.runs = operand.runs();
        this.packer = packer;
        this.tileRows = (int) Multiples.ceilDiv(rows, Multiples.ceilDiv(rows, InPlaceTile.MOST_ROWS));
        this.lastRows = (rows - 1) % tileRows + 1;
        this.tileColumns = InPlaceTile.VECTORS * lanes;
        this.slabDepth = Math.max(SHALLOWEST_SLAB, SLAB_BYTES / stored.bytes() / runs.pitch());
        this.tile = routines.generated(new InPlaceRoutine(stored, tileRows), TILE_GAIN);
        this.lastTile = routines.generated(new InPlaceRoutine(stored, lastRows), TILE_GAIN);
    }

    @Override
    int room(int keys) {
        return keys * width;
    }

    @Override
    int alignment() {
        return 1;
    }

    @Override
    void reserve(ProductScratch scratch) {
        scratch.part(Blocking.GROUP);
        scratch.plain.reserve(Blocking.GROUP, false);
        HalfLines.prepare(stored);
    }

    @Override
    void load(AttentionWorker worker, AttentionTask task, int roomAt) {}

    @Override
    void multiply(
            AttentionWorker worker,
            AttentionTask task,
            int roomAt,
            int rows,
            long key,
            int keys,
            int sumsAt,
            boolean adds) {
        worker.onValues = isValues;
        int depth = isValues ? keys : width;
        int columns = isValues ? width : keys;
        int length;
        for (int column = 0; column < columns; column += length) {
            long position = isValues ? column : key + column;
            length = runs.elementsFrom(position, columns - column);
            int at = worker.locateRight(isValues ? key : 0, position);
            boolean followed = (isValues ? key + keys : position + length) < task.end;
            if (!multiplyInTiles(task.scratch, worker.line, at, rows, depth, length, sumsAt + column, adds, followed)) {
                multiplyPlainly(task.scratch, worker.line, at, roomAt, rows, depth, length, sumsAt + column, adds);
            }
        }
    }

    /**
     * Multiplies a piece of the operand a slab at a time, while it reads through the next slab. It returns false, having added nothing,
     * if there are no tiles, if they would read past the array, or if the piece has a number that they cannot widen.
     *
     * @param followed whether the task needs what follows the piece
     */
    private boolean multiplyInTiles(
            ProductScratch scratch,
            Object right,
            int at,
            int rows,
            int depth,
            int columns,
            int sumsAt,
            boolean adds,
            boolean followed) {
        int pitch = runs.pitch();
        int covered = (int) Multiples.roundUp(columns, tileColumns);
        int room = Array.getLength(right);
        if (tile == null || lastTile == null || at + (depth - 1L) * pitch + covered > room) {
            return false;
        }
        Object sums = scratch.sums(0).array();
        Span part = scratch.part(Blocking.GROUP);
        float[] target = (float[]) (adds ? part.array() : sums);
        int targetAt = adds ? part.start() : sumsAt;
        packer.copyLines(scratch.zeros, covered, target, targetAt, Blocking.SUMS_PITCH, 0, 0, (int)
                Multiples.roundUp(rows, tileRows));
        int found = 0;
        for (int k = 0; k < depth; k += slabDepth) {
            int steps = Math.min(slabDepth, depth - k);
            int slab = at + k * pitch;
            boolean readsAhead = columns == pitch
                    && (followed || k + steps < depth)
                    && slab + (long) steps * (pitch + covered) < room;
            for (int row = 0; row < rows; row += tileRows) {
                InPlaceTile code = rows - row == lastRows ? lastTile : tile;
                int stride = readsAhead && row == 0 ? tileColumns : 0;
                for (int column = 0; column < columns; column += tileColumns) {
                    int ahead = stride == 0 ? slab : slab + steps * (pitch + column);
                    found |= code.multiply(
                            (float[]) scratch.lines,
                            row * Blocking.LEFT_PITCH + k,
                            right,
                            slab + column,
                            pitch,
                            target,
                            targetAt + row * Blocking.SUMS_PITCH + column,
                            steps,
                            ahead,
                            stride);
                }
            }
        }
        boolean widened = found % 2 == 0;
        if (adds && widened) {
            packer.addLines(target, columns, sums, sumsAt, Blocking.SUMS_PITCH, targetAt, Blocking.SUMS_PITCH, rows);
        }
        return widened;
    }

    private void multiplyPlainly(
            ProductScratch scratch,
            Object right,
            int at,
            int roomAt,
            int rows,
            int depth,
            int columns,
            int sumsAt,
            boolean adds) {
        Span panels = scratch.panels(0);
        int panel = panels.start() + roomAt;
        for (int step = 0; step < depth; step++) {
            HalfLines.widen(
                    stored, right, at + step * runs.pitch(), (float[]) panels.array(), panel + step * columns, columns);
        }
        scratch.plain.multiply(
                scratch.lines,
                0,
                Tile.Layout.FETCHED_ROWS,
                rows,
                panels.array(),
                panel,
                columns,
                depth,
                depth,
                columns);
        for (int row = 0; row < rows; row++) {
            scratch.plain.moveRow(row, columns, scratch.sums(0).array(), sumsAt + row * Blocking.SUMS_PITCH, adds);
        }
    }
}
