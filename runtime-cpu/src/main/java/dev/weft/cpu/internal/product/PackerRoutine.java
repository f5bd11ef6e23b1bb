package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.hotspot.Trial;

/** Describes a {@link Packer}. */
public record PackerRoutine(Blocking blocking) implements Routine<Packer> {
    @Override
    public Class<Packer> type() {
        return Packer.class;
    }

    @Override
    public boolean suits(Target target) {
        return Blockings.hasTiles(target, blocking.type());
    }

    @Override
    public Trial trial(Packer generated, Target target) {
        return RoutineTrials.ofPacker(generated, blocking, target.lanes(blocking.type()));
    }
}
