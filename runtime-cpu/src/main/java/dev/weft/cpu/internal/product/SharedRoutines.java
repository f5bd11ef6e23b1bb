package dev.weft.cpu.internal.product;

import dev.weft.array.DType;
import dev.weft.cpu.internal.launch.Transposer;
import org.jspecify.annotations.Nullable;

/** The code that all products share, as far as it is ready when a launch is put together. */
public interface SharedRoutines {
    /**
     * Returns generated code, or null while there is none.
     *
     * @param gain the share of the launch's time that it would save
     */
    <T> @Nullable T generated(Routine<T> routine, double gain);

    default @Nullable Tile tile(Blocking blocking, Tile.Shape shape, double gain) {
        return generated(new TileRoutine(blocking, shape), gain);
    }

    Packer packer(Blocking blocking);

    Transposer transposer(DType type);
}
