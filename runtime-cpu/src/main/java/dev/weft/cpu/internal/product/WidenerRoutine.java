package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.hotspot.Trial;
import java.lang.reflect.Array;

/** Describes a {@link PanelWidener}. */
public record WidenerRoutine(Decoding decoding, int panelWidth) implements Routine<PanelWidener> {
    private static final int PRACTICE_DEPTH = 8;
    private static final int RACE_DEPTH = 64;

    @Override
    public Class<PanelWidener> type() {
        return PanelWidener.class;
    }

    @Override
    public boolean suits(Target target) {
        return decoding.suits(target);
    }

    @Override
    public Trial trial(PanelWidener generated, Target target) {
        Object codes = Array.newInstance(decoding.code().stored().storageType(), (RACE_DEPTH + 1) * panelWidth);
        float[] zeros = new float[panelWidth];
        float[] panel = new float[RACE_DEPTH * panelWidth];
        PanelWidener plain = decoding.plainWidener(panelWidth);
        return new Trial(
                Trial.drill(
                        round -> generated.widen(codes, 0, zeros, zeros, 0, panel, 0, PRACTICE_DEPTH),
                        () -> generated.widen(codes, 0, zeros, zeros, 0, panel, 0, 0)),
                Trial.DRILLS,
                round -> generated.widen(codes, 0, zeros, zeros, 0, panel, 0, RACE_DEPTH),
                round -> plain.widen(codes, 0, zeros, zeros, 0, panel, 0, RACE_DEPTH),
                1);
    }
}
