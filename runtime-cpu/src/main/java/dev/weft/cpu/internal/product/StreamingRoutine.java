package dev.weft.cpu.internal.product;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.InliningBudget;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.hotspot.Trial;
import java.lang.reflect.Array;

/** Describes a {@link StreamingTile} of so many rows and panels. */
public record StreamingRoutine(Decoding decoding, int panelWidth, int rows, int panels)
        implements Routine<StreamingTile> {
    private static final int PRACTICE_DEPTH = 8;
    private static final int RACE_DEPTH = 64;

    /** What decoding a vector of codes and adding it to a sum takes from the {@link InliningBudget}. */
    private static final int NODES_PER_VECTOR = 4000;

    int columns() {
        return panels * panelWidth;
    }

    @Override
    public Class<StreamingTile> type() {
        return StreamingTile.class;
    }

    @Override
    public boolean suits(Target target) {
        InliningBudget budget = new InliningBudget(target);
        budget.spend(columns() / target.lanes(DType.F32) * NODES_PER_VECTOR);
        return decoding.suits(target) && budget.isKept();
    }

    @Override
    public Trial trial(StreamingTile generated, Target target) {
        Object codes = Array.newInstance(decoding.code().stored().storageType(), (RACE_DEPTH + 1) * columns());
        float[] zeros = new float[rows * Blocking.LEFT_PITCH];
        float[] sums = new float[Math.max(rows * Blocking.SUMS_PITCH, RACE_DEPTH * columns())];
        PanelWidener plain = decoding.plainWidener(panelWidth);
        // The other way widens before it multiplies, so a tile that keeps up with the widening alone has won.
        return new Trial(
                Trial.drill(
                        round -> generated.multiply(codes, 0, zeros, zeros, 0, zeros, 0, sums, 0, PRACTICE_DEPTH),
                        () -> generated.multiply(codes, 0, zeros, zeros, 0, zeros, 0, sums, 0, 0)),
                Trial.DRILLS,
                round -> generated.multiply(codes, 0, zeros, zeros, 0, zeros, 0, sums, 0, RACE_DEPTH),
                round -> plain.widen(codes, 0, zeros, zeros, 0, sums, 0, RACE_DEPTH * panels),
                1);
    }
}
