package dev.weft.cpu.internal.product;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.hotspot.Trial;
import java.lang.reflect.Array;

/** Describes an {@link InPlaceTile} of so many rows, whose right operand is f32, f16 or bf16. */
public record InPlaceRoutine(DType stored, int rows) implements Routine<InPlaceTile> {
    private static final int PRACTICE_DEPTH = 16;
    private static final int RACE_DEPTH = 64;

    @Override
    public Class<InPlaceTile> type() {
        return InPlaceTile.class;
    }

    @Override
    public boolean suits(Target target) {
        return target.hasVectors() && target.widens(stored);
    }

    @Override
    public Trial trial(InPlaceTile tile, Target target) {
        int columns = InPlaceTile.VECTORS * target.lanes(DType.F32);
        float[] left = new float[rows * Blocking.LEFT_PITCH];
        Object right = Array.newInstance(stored.storageType(), RACE_DEPTH * columns);
        float[] panel = new float[RACE_DEPTH * columns];
        float[] sums = new float[rows * Blocking.SUMS_PITCH];
        PlainProduct plain = new PlainProduct(DType.F32);
        return new Trial(
                Trial.drill(
                        round -> tile.multiply(left, 0, right, 0, columns, sums, 0, PRACTICE_DEPTH, 0, 0),
                        () -> tile.multiply(left, 0, right, 0, columns, sums, 0, 0, 0, 0)),
                Trial.DRILLS,
                round -> tile.multiply(left, 0, right, 0, columns, sums, 0, RACE_DEPTH, 0, 0),
                round -> {
                    HalfLines.widen(stored, right, 0, panel, 0, panel.length);
                    plain.multiply(
                            left,
                            0,
                            Tile.Layout.FETCHED_ROWS,
                            rows,
                            panel,
                            0,
                            columns,
                            RACE_DEPTH,
                            RACE_DEPTH,
                            columns);
                },
                1);
    }
}
