package dev.weft.cpu.internal.product;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.hotspot.Trial;
import java.lang.reflect.Array;

/** Describes a {@link LineAdder}. */
public record LineAdderRoutine(DType element) implements Routine<LineAdder> {
    private static final int PRACTICE_VECTORS = 4;
    private static final int RACE_LENGTH = 256;

    @Override
    public Class<LineAdder> type() {
        return LineAdder.class;
    }

    @Override
    public boolean suits(Target target) {
        return target.hasVectors() && target.fuses(element);
    }

    @Override
    public Trial trial(LineAdder generated, Target target) {
        int lines = LineAdder.LINES;
        int length = PRACTICE_VECTORS * target.lanes(element);
        Object zeros = Array.newInstance(element.storageType(), Blocking.GROUP * Blocking.LEFT_PITCH);
        Object sums = Array.newInstance(element.storageType(), RACE_LENGTH);
        PlainProduct plain = new PlainProduct(element);
        return new Trial(
                Trial.drill(
                        round -> generated.add(
                                zeros, 0, zeros, 0, sums, 0, length, round % (3 * lines), length + round % 3),
                        () -> generated.add(zeros, 0, zeros, 0, sums, 0, 0, 0, 0)),
                Trial.DRILLS,
                round -> generated.add(zeros, 0, zeros, 0, sums, 0, RACE_LENGTH, lines, RACE_LENGTH),
                round -> plain.multiply(
                        zeros, 0, Tile.Layout.FETCHED_ROWS, 1, zeros, 0, RACE_LENGTH, lines, lines, RACE_LENGTH),
                1);
    }
}
