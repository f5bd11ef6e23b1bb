package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.hotspot.Trial;

/** Describes a {@link Tile}. */
public record TileRoutine(Blocking blocking, Tile.Shape shape) implements Routine<Tile> {
    @Override
    public Class<Tile> type() {
        return Tile.class;
    }

    @Override
    public boolean suits(Target target) {
        return Blockings.hasTiles(target, blocking.type());
    }

    @Override
    public Trial trial(Tile generated, Target target) {
        return RoutineTrials.ofTile(generated, blocking, shape);
    }
}
