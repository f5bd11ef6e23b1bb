package dev.weft.cpu.internal.launch;

import dev.weft.array.DType;
import java.lang.reflect.Array;
import java.util.function.Supplier;

/** A transposer that starts plain, and gets its {@link Promotion} to one that turns blocks in registers. */
public final class TieredTransposer implements Transposer {
    /** What moving one element plainly costs, in multiply-adds. */
    private static final int WORK_PER_ELEMENT = 4;

    private static final int PRACTICE_BLOCKS = 4;

    private final Transposer plain;
    private final Promotion<Transposer> promotion;
    private final int lanes;

    public TieredTransposer(DType type, int lanes, Transposer plain, Supplier<Transposer> generator) {
        this.plain = plain;
        this.lanes = lanes;
        this.promotion = new Promotion<>(plain, generator, form -> exercise(form, type, lanes));
    }

    @Override
    public void transpose(
            Object source, int sourceAt, int sourcePitch, Object target, int at, int pitch, int lines, int length) {
        Transposer form =
                Math.min(lines, length) < lanes ? plain : promotion.take((long) lines * length * WORK_PER_ELEMENT);
        form.transpose(source, sourceAt, sourcePitch, target, at, pitch, lines, length);
    }

    private static Runnable exercise(Transposer form, DType type, int lanes) {
        int length = PRACTICE_BLOCKS * lanes;
        Object source = Array.newInstance(type.storageType(), lanes * length);
        Object target = Array.newInstance(type.storageType(), lanes * length);
        return () -> form.transpose(source, 0, length, target, 0, lanes, lanes, length);
    }
}
