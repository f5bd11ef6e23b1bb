package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.launch.Launch;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One matrix product at fixed sizes.
 *
 * @param held the right operand, if that is constant
 * @param rightSlot the one buffer from which the right operand is computed, or {@link #NO_SLOT}
 */
public record Contraction(
        Blocking blocking,
        ProductSize size,
        OperandLayout left,
        OperandLayout right,
        @Nullable HeldOperand held,
        int rightSlot) {
    public static final int NO_SLOT = -1;

    public Contraction(
            Blocking blocking, ProductSize size, OperandLayout left, OperandLayout right, @Nullable HeldOperand held) {
        this(blocking, size, left, right, held, NO_SLOT);
    }

    /** Returns the right operand if tiles can read it where it is held. */
    @Nullable
    PackedOperand packed() {
        return held instanceof PackedOperand packed ? packed : null;
    }

    /** Returns the depth of one block, which decides the order of the sums and so is the same for every launch. */
    int blockDepth() {
        if (held instanceof NarrowOperand narrow) {
            return narrow.blockDepth();
        }
        Runs runs = left.runs();
        return blocking.blockDepth(size.depth(), runs == null || !left.alongDepth() ? size.depth() : runs.length());
    }

    Tile.Layout fetchedLeft() {
        return left.alongDepth() ? Tile.Layout.FETCHED_ROWS : Tile.Layout.FETCHED_COLUMNS;
    }

    /** Returns the launch by tiles if they are ready, and otherwise the one in plain loops. */
    public Launch launch(KernelForm form, long[] arguments, int threads, SharedRoutines routines) {
        Optional<Launch> own = held instanceof NarrowOperand narrow
                ? narrow.ownLaunch(this, form, arguments, threads, routines)
                : Optional.empty();
        return own.or(() -> LineAddingLaunch.adderFor(this, routines)
                        .map(adder -> new LineAddingLaunch(form, arguments, threads, this, adder, routines)))
                .or(() -> ContractionTiles.of(this, routines)
                        .map(tiles -> new TiledContractionLaunch(form, arguments, threads, this, tiles, routines)))
                .orElseGet(() -> new PlainContractionLaunch(form, arguments, threads, this, routines));
    }
}
