package dev.weft.cpu.internal.product;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The tiles of one product. Any of them gives the same bits, so the full one stands in for those that are not ready.
 *
 * @param last takes the rows that do not fill a full tile
 * @param inPlace reads the left operand where it lies
 */
record ContractionTiles(Sized full, Sized last, @Nullable Sized inPlace) {
    /** Reading the left operand in place takes a tile compiled for its pitch, which small products would not repay. */
    private static final long WORTH_A_TILE_OF_ITS_OWN = 1 << 20;

    /** A tile is practised on rows of its own pitch, which beyond this take too much memory. */
    private static final int LARGEST_PITCH = 1 << 18;

    private static final double GAIN_OVER_PLAIN_LOOPS = 0.6;
    private static final double GAIN_IN_PLACE = 0.15;

    record Sized(Tile tile, int columns, int rowPitch) {}

    /** Returns the tiles, unless none is ready that could take the product. */
    static Optional<ContractionTiles> of(Contraction product, SharedRoutines routines) {
        Blocking blocking = product.blocking();
        long rows = product.size().rows();
        int rest = (int) (rows % blocking.tileRows());
        Tile.Shape fullShape = blocking.fullTile(product.fetchedLeft());
        Tile.Shape lastShape = rest == 0 || !product.left().alongDepth()
                ? fullShape
                : blocking.shortTile(rest, product.size().columns());
        if (rows < blocking.tileRows()) {
            return Optional.ofNullable(sized(routines, blocking, lastShape, GAIN_OVER_PLAIN_LOOPS))
                    .map(only -> new ContractionTiles(only, only, null));
        }
        Sized full = sized(routines, blocking, fullShape, GAIN_OVER_PLAIN_LOOPS);
        if (full == null) {
            return Optional.empty();
        }
        Sized last = sized(
                routines,
                blocking,
                lastShape,
                (blocking.tileRows() - lastShape.rows()) / (double) (rows + blocking.tileRows()));
        Runs runs = product.left().runs();
        Sized inPlace = runs != null && suitsTiles(product, runs)
                ? sized(routines, blocking, blocking.fullTile(new Tile.Layout(runs.pitch(), 1)), GAIN_IN_PLACE)
                : null;
        return Optional.of(new ContractionTiles(full, last == null ? full : last, inPlace));
    }

    private static boolean suitsTiles(Contraction product, Runs runs) {
        return product.left().alongDepth()
                && runs.pitch() <= LARGEST_PITCH
                && runs.lines() >= 2L * product.blocking().tileRows()
                && (runs.length() >= product.size().depth() || runs.length() % product.blockDepth() == 0)
                && product.size().multiplyAdds() >= WORTH_A_TILE_OF_ITS_OWN;
    }

    private static @Nullable Sized sized(SharedRoutines routines, Blocking blocking, Tile.Shape shape, double gain) {
        Tile tile = routines.tile(blocking, shape, gain);
        return tile == null
                ? null
                : new Sized(
                        tile,
                        shape.panels() * blocking.panelWidth(),
                        shape.left().rowPitch());
    }
}
