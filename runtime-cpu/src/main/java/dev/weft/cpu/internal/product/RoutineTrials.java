package dev.weft.cpu.internal.product;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Trial;
import dev.weft.cpu.internal.launch.Transposer;
import java.lang.reflect.Array;

/** The trials of the routines that products share, each against its plain counterpart. */
public final class RoutineTrials {
    private static final int PRACTICE_ROUNDS = 8;
    private static final int RACE_DEPTH = 64;
    private static final int LINES = 4;
    private static final int RACE_LINES = 48;

    /** Lines of up to so many vectors and a bit take every branch of a packer. */
    private static final int LONGEST_LINE_VECTORS = 6;

    private RoutineTrials() {}

    public static Trial ofTile(Tile tile, Blocking blocking, Tile.Shape shape) {
        Tile.Layout layout = shape.left();
        int columns = shape.panels() * blocking.panelWidth();
        Object left = zeros(
                blocking.type(),
                shape.rows() * Math.max(layout.rowPitch(), Blocking.LEFT_PITCH) + RACE_DEPTH * layout.depthPitch());
        Object right = zeros(blocking.type(), RACE_DEPTH * columns);
        Object sums = zeros(blocking.type(), shape.rows() * Blocking.SUMS_PITCH);
        PlainProduct plain = new PlainProduct(blocking.type());
        return new Trial(
                Trial.drill(
                        round -> tile.multiply(left, 0, right, 0, sums, 0, PRACTICE_ROUNDS * Blocking.DEPTH_STEP),
                        () -> tile.multiply(left, 0, right, 0, sums, 0, -1)),
                Trial.DRILLS,
                round -> tile.multiply(left, 0, right, 0, sums, 0, RACE_DEPTH),
                round -> plain.multiply(
                        left,
                        0,
                        layout,
                        shape.rows(),
                        right,
                        0,
                        blocking.panelWidth(),
                        RACE_DEPTH,
                        RACE_DEPTH,
                        columns),
                1);
    }

    public static Trial ofPacker(Packer packer, Blocking blocking, int lanes) {
        Object source = zeros(blocking.type(), RACE_LINES * Blocking.LEFT_PITCH);
        Object target = zeros(blocking.type(), RACE_LINES * Blocking.LEFT_PITCH);
        Packer plain = PlainRoutines.INSTANCE.packer(blocking);
        int width = blocking.panelWidth();
        return new Trial(
                Trial.drill(
                        round -> pack(
                                packer,
                                source,
                                target,
                                1 + round % (2 * LONGEST_LINE_VECTORS) * lanes / 2,
                                LINES,
                                width),
                        () -> pack(packer, source, target, 0, 0, 0)),
                Trial.DRILLS,
                round -> pack(packer, source, target, width, RACE_LINES, width),
                round -> pack(plain, source, target, width, RACE_LINES, width),
                1);
    }

    public static Trial ofTransposer(Transposer transposer, DType type, int lanes) {
        int side = Math.max(RACE_LINES, PRACTICE_ROUNDS * lanes);
        Object source = zeros(type, side * side);
        Object target = zeros(type, side * side);
        Transposer plain = PlainRoutines.INSTANCE.transposer(type);
        return new Trial(
                Trial.drill(
                        round -> transposer.transpose(
                                source,
                                0,
                                side,
                                target,
                                0,
                                side,
                                lanes + round % 3 - 1,
                                PRACTICE_ROUNDS * lanes - round % 2),
                        () -> transposer.transpose(source, 0, side, target, 0, side, lanes, 0)),
                Trial.DRILLS,
                round -> transposer.transpose(source, 0, side, target, 0, side, side, side),
                round -> plain.transpose(source, 0, side, target, 0, side, side, side),
                1);
    }

    private static void pack(Packer packer, Object source, Object target, int length, int lines, int width) {
        packer.copyLines(source, length, target, 0, Blocking.LEFT_PITCH, 0, Blocking.LEFT_PITCH, lines);
        packer.addLines(source, Math.min(length, width), target, 0, Blocking.LEFT_PITCH, 0, Blocking.LEFT_PITCH, lines);
        packer.dealRows(source, PRACTICE_ROUNDS * width, target, 0, Blocking.LEFT_PITCH, 0, 0, Math.min(lines, LINES));
    }

    private static Object zeros(DType type, int length) {
        return Array.newInstance(type.storageType(), length);
    }
}
