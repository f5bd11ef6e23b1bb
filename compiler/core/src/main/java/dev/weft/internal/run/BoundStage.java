package dev.weft.internal.run;

import dev.weft.internal.backend.BoundStep;
import dev.weft.internal.backend.MemoryLimits;
import dev.weft.internal.plan.Check;
import dev.weft.internal.plan.Plan;
import dev.weft.internal.plan.Stage;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** All that follows for a {@link Stage} from its sizes, in the stage's order. It is immutable. */
final class BoundStage {
    /** The bound of a check that has no indices at these sizes. */
    static final long SKIPPED = -1;

    private final long[] counts;
    private final long[] checkBounds;
    private final BoundStep[] steps;
    private final long workspaceBytes;

    /** Binds a stage whose guards hold. It refuses sizes that can never fit. */
    BoundStage(LoadedPlan loaded, Stage stage, ToLongFunction<String> sizes) {
        Plan plan = loaded.plan();
        MemoryLimits limits = new MemoryLimits(loaded.memory());
        counts = new long[stage.counts().size()];
        long owned = 0;
        int position = 0;
        for (Map.Entry<Integer, List<Size>> entry : stage.counts().entrySet()) {
            Plan.Slot slot = plan.slots().get(entry.getKey());
            long count = 0;
            for (Size size : entry.getValue()) {
                count = Math.max(count, size.evaluate(sizes));
            }
            if (slot.role() != Plan.Role.CONSTANT) {
                limits.add(slot.dtype(), count);
            }
            owned += loaded.belongsToWorkspace(entry.getKey())
                    ? count * slot.dtype().bytes()
                    : 0;
            counts[position++] = count;
        }
        limits.requireFit();
        workspaceBytes = owned;
        checkBounds = new long[stage.checks().size()];
        for (int i = 0; i < checkBounds.length; i++) {
            checkBounds[i] = bind(plan.checks().get(stage.checks().get(i)), sizes);
        }
        steps = new BoundStep[stage.actions().size()];
        for (int i = 0; i < steps.length; i++) {
            steps[i] = loaded.bind(stage.actions().get(i), sizes);
        }
    }

    /** Returns how many elements a slot must hold. */
    long count(int position) {
        return counts[position];
    }

    long checkBound(int position) {
        return checkBounds[position];
    }

    BoundStep step(int position) {
        return steps[position];
    }

    long workspaceBytes() {
        return workspaceBytes;
    }

    private static long bind(Check check, ToLongFunction<String> sizes) {
        if (check.count().evaluate(sizes) == 0) {
            return SKIPPED;
        }
        long bound = check.bound().evaluate(sizes);
        if (check.indices() instanceof Check.InConstant constant) {
            check.rule().requireInRange(constant.values(), bound);
        } else if (bound == 0 && check.indices() instanceof Check.InSlot) {
            // Kernels run before this check would, and an empty axis leaves them nothing to clamp to.
            throw check.rule().failure("every index is out of range for an axis of size 0");
        }
        return bound;
    }
}
