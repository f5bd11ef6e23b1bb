package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.launch.Launch;
import java.util.Optional;

/**
 * A constant right operand that is held in fewer bits than it is multiplied in. Each task widens the block that it is about to
 * use, for tiles and for plain loops alike.
 */
public non-sealed interface NarrowOperand extends HeldOperand {
    /** Widens blocks of the operand. All threads of a launch share it, and it allocates nothing. */
    interface Widener {
        /**
         * Writes {@code depth} rows from {@code k} and so many columns from {@code n} as {@linkplain Blocking panels}, which start
         * at {@code at}. With a panel width {@code w}, and {@code steps} the depth {@linkplain Blocking#padded padded} with zeros,
         * element {@code (i, j)} of the block goes to {@code at + j / w * w * steps + i * w + j % w}. The last panel's spare
         * columns may hold anything.
         *
         * @param k a multiple of the {@link #blockDepth}, unless the operand {@linkplain #widensPartsOfBlocks widens parts of blocks}
         * @param n a multiple of 16 and of the panel width
         */
        void widen(long k, int depth, long n, int columns, float[] panels, int at);
    }

    /** Returns the fastest widener that is ready. Every one must give the same bits. */
    Widener widener(Blocking blocking, SharedRoutines routines);

    /** Tells whether its wideners take any rows that lie within one block of depth. */
    default boolean widensPartsOfBlocks() {
        return false;
    }

    /** Returns a launch that needs no widened panels, as suits a product of few rows, if the operand has one for this product. */
    default Optional<Launch> ownLaunch(
            Contraction product, KernelForm form, long[] arguments, int threads, SharedRoutines routines) {
        return Optional.empty();
    }
}
