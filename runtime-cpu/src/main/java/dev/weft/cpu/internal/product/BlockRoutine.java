package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.blocks.BlockStages;
import dev.weft.cpu.internal.blocks.BlockTrials;
import dev.weft.cpu.internal.hotspot.InliningBudget;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.hotspot.Trial;
import dev.weft.internal.array.BlockScheme;

/**
 * Describes the {@link BlockStages} of one scheme.
 *
 * @param daring whether a stage may exceed the {@link InliningBudget} to be faster. It then usually compiles well all the same, and
 *     otherwise loses its trial.
 */
public record BlockRoutine(BlockScheme scheme, boolean daring) implements Routine<BlockStages> {
    @Override
    public Class<BlockStages> type() {
        return BlockStages.class;
    }

    @Override
    public boolean suits(Target target) {
        // Plain 4-bit codes need no stage that exceeds the budget.
        boolean differs = new InliningBudget(target).applies()
                && (scheme.codeBits() != 4 || scheme.hasOffsets() || !scheme.roundsActivations());
        return target.hasVectors() && (!daring || differs);
    }

    @Override
    public Trial trial(BlockStages generated, Target target) {
        return BlockTrials.of(scheme, generated);
    }
}
