package dev.weft.cpu.internal.product;

import static dev.weft.cpu.internal.loops.WinogradLoops.POINTS;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.hotspot.Trial;
import dev.weft.cpu.internal.loops.LineTransform;
import dev.weft.cpu.internal.loops.StagedTransforms;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Describes the generated forms of the {@link StagedTransforms}. */
public enum WinogradRoutine implements Routine<LineTransform> {
    SPREAD,
    GATHER;

    private static final double GAIN = 0.15;
    private static final int PRACTICE_VECTORS = 4;
    private static final int RACE_SETS = 8;

    @Nullable
    LineTransform generated(SharedRoutines routines) {
        return routines.generated(this, GAIN);
    }

    @Override
    public Class<LineTransform> type() {
        return LineTransform.class;
    }

    @Override
    public boolean suits(Target target) {
        return target.hasVectors();
    }

    @Override
    public Trial trial(LineTransform generated, Target target) {
        int length = PRACTICE_VECTORS * target.lanes(DType.F32);
        int[] lines = IntStream.range(0, POINTS).map(line -> line * length).toArray();
        float[] zeros = new float[POINTS * length];
        StagedTransforms staged = new StagedTransforms();
        LineTransform plain = this == SPREAD ? staged.spread : staged.gather;
        return new Trial(
                Trial.drill(
                        round -> generated.apply(zeros, lines, 0, 0, zeros, lines, 0, 0, length, 2),
                        () -> generated.apply(zeros, lines, 0, 0, zeros, lines, 0, 0, length, 0)),
                Trial.DRILLS,
                round -> generated.apply(zeros, lines, 0, 0, zeros, lines, 0, 0, length, RACE_SETS),
                round -> plain.apply(zeros, lines, 0, 0, zeros, lines, 0, 0, length, RACE_SETS),
                1);
    }
}
