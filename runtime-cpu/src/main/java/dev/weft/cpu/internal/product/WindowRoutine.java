package dev.weft.cpu.internal.product;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.hotspot.Trial;
import dev.weft.cpu.internal.loops.PlainWindowSums;
import dev.weft.cpu.internal.loops.WindowSums;
import dev.weft.cpu.internal.math.Multiples;
import org.jspecify.annotations.Nullable;

/**
 * Describes the {@link WindowSums} for windows that start so many pixels apart, whatever their size and dilation.
 *
 * @param pitch how far apart pixels lie
 * @param neighbours how many terms in a row always read neighbouring pixels, so that the windows can share their loads
 */
public record WindowRoutine(int stride, int pitch, int neighbours, Reading reading) implements Routine<WindowSums> {
    /** What a vector of filters is multiplied by. */
    public enum Reading {
        /** As many channels. */
        DEPTHWISE,
        /** One channel of their group. */
        NARROW_GROUP,
        /** The same, and the group has a second vector of filters that can share the load. */
        WIDE_GROUP
    }

    private static final double GAIN = 0.6;
    private static final int PRACTICE_TERMS = 9;
    private static final int PRACTICE_VECTORS = 4;

    @Nullable
    WindowSums generated(SharedRoutines routines) {
        return routines.generated(this, GAIN);
    }

    WindowSums plain(PlainWindowSums loops) {
        return loops.forWindows(stride * pitch, reading == Reading.DEPTHWISE);
    }

    @Override
    public Class<WindowSums> type() {
        return WindowSums.class;
    }

    @Override
    public boolean suits(Target target) {
        return target.hasVectors();
    }

    @Override
    public Trial trial(WindowSums generated, Target target) {
        float[] zeros = new float[2 * WindowSums.PIXELS * Blocking.SUMS_PITCH];
        int[] offsets = new int[(int) Multiples.roundUp(PRACTICE_TERMS, neighbours)];
        int few = PRACTICE_VECTORS * target.lanes(DType.F32);
        WindowSums plain = plain(new PlainWindowSums(Blocking.SUMS_PITCH));
        return new Trial(
                Trial.drill(
                        round -> exercise(generated, zeros, offsets, few),
                        () -> exercise(generated, zeros, offsets, 0)),
                Trial.DRILLS,
                round -> exercise(generated, zeros, offsets, WindowSums.MOST_CHANNELS),
                round -> exercise(plain, zeros, offsets, WindowSums.MOST_CHANNELS),
                1);
    }

    private static void exercise(WindowSums windows, float[] zeros, int[] offsets, int filters) {
        windows.sum(zeros, 0, offsets, offsets.length, zeros, 0, zeros, 0, filters);
    }
}
