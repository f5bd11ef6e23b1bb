package dev.weft.cpu.internal.launch;

import dev.weft.array.DType;
import dev.weft.shape.Shape;
import java.util.function.Supplier;

/** A tile that starts as a {@link PlainTile}, and gets its {@link Promotion} to the generated one. */
public final class TieredTile implements Tile {
    private static final int PRACTICE_DEPTH = 4 * Blocking.DEPTH_STEP;

    /** Practice needs a left operand of the tile's own pitch, which beyond this takes too much memory. */
    private static final int LARGEST_PITCH = 1 << 16;

    private final Promotion<Tile> promotion;
    private final int sumCount;

    private TieredTile(PlainTile plain, Supplier<Tile> generator) {
        this.promotion = new Promotion<>(plain, generator, tile -> exercise(tile, plain));
        this.sumCount = plain.shape().rows() * plain.shape().panels() * plain.panelWidth();
    }

    /** Returns a tile that gives the bits of the vector tile that the generator makes. */
    public static Tile of(Blocking blocking, Shape shape, Supplier<Tile> generator) {
        return blocking.type() == DType.F32 && shape.left().rowPitch() <= LARGEST_PITCH
                ? new TieredTile(new PlainTile(shape, blocking.panelWidth()), generator)
                : generator.get();
    }

    /** Has C2 compile the plain tile now. By the time of a first run, its queue is full of the compiler's own methods. */
    public static void practisePlain() {
        PlainTile tile = new PlainTile(new Shape(3, 1, Layout.FETCHED_ROWS), 8);
        Promotion.practise(exercise(tile, tile));
    }

    @Override
    public long multiply(
            Object left,
            int leftAt,
            Object right,
            int rightAt,
            Object sums,
            int sumsAt,
            int depth,
            Object ahead,
            int aheadAt,
            int aheadStride) {
        return promotion
                .take((long) depth * sumCount)
                .multiply(left, leftAt, right, rightAt, sums, sumsAt, depth, ahead, aheadAt, aheadStride);
    }

    @Override
    public boolean offer(long multiplyAdds) {
        return promotion.offer(multiplyAdds);
    }

    private static Runnable exercise(Tile tile, PlainTile model) {
        Shape shape = model.shape();
        int left = shape.rows() * shape.left().rowPitch()
                + PRACTICE_DEPTH * shape.left().depthPitch();
        float[] zeros = new float[Math.max(left, PRACTICE_DEPTH * shape.panels() * model.panelWidth())];
        float[] sums = new float[shape.rows() * Blocking.SUMS_PITCH];
        return () -> tile.multiply(zeros, 0, zeros, 0, sums, 0, PRACTICE_DEPTH);
    }
}
