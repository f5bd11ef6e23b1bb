package dev.weft.internal.run;

import dev.weft.array.NdArray;
import dev.weft.internal.backend.BoundStep;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.plan.Check;
import dev.weft.internal.plan.Decision;
import dev.weft.internal.plan.Plan;
import dev.weft.internal.plan.Stage;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One plan, the program's or a body's, as one workspace runs it: its buffers, and its steps at the present sizes. */
final class Frame {
    final BufferTable table;

    private final RunContext context;
    private final Plan plan;
    private final List<Plan.Action> actions;
    private final List<Stage> stages;
    private final StageMemo[] memos;
    private final @Nullable BoundStage[] bound;

    /** For each stage, the slots that it has counts for. */
    private final int[][] stageSlots;

    private final BoundStep[] steps;
    private final long[] checkBounds;

    /** By position among the checks, the array that a computed index is read back into. */
    private final @Nullable NdArray[] extremes;

    private final boolean readsBack;

    Frame(LoadedPlan loaded, RunContext context) {
        this.context = context;
        this.plan = loaded.plan();
        this.actions = plan.actions();
        this.table = new BufferTable(loaded, context.lane);
        this.stages = loaded.stages();
        this.memos = stages.stream()
                .map(stage -> new StageMemo(loaded, stage, context.sizes))
                .toArray(StageMemo[]::new);
        this.bound = new BoundStage[stages.size()];
        this.stageSlots = stages.stream()
                .map(stage -> stage.counts().keySet().stream()
                        .mapToInt(Integer::intValue)
                        .toArray())
                .toArray(int[][]::new);
        this.steps = new BoundStep[actions.size()];
        this.checkBounds = new long[plan.checks().size()];
        this.extremes = plan.checks().stream()
                .map(check -> check.indices() instanceof Check.InSlot slot ? NdArray.zeros(slot.dtype()) : null)
                .toArray(NdArray[]::new);
        this.readsBack = Arrays.stream(extremes).anyMatch(Objects::nonNull);
        context.frames.add(this);
        int stage = Stage.FIRST_DECISION;
        for (int i = 0; i < steps.length; i++) {
            if (actions.get(i) instanceof Decision decision) {
                List<Frame> bodies = Lists.map(decision.bodies(), body -> new Frame(loaded.body(body), context));
                steps[i] = stepFor(decision, bodies, stage++);
            }
        }
    }

    private BoundStep stepFor(Decision decision, List<Frame> bodies, int stage) {
        Runnable bindRest = () -> bind(stage);
        if (decision instanceof Decision.Branch branch) {
            return new BranchStep(branch, table, bodies, bindRest, context);
        }
        return decision instanceof Decision.Repeat repeat
                ? new RepeatStep(repeat, table, bodies.get(0), bindRest, context)
                : new ReadStep(decision.sizes(), bindRest, context);
    }

    /** Binds a stage to the present sizes, and makes room for its values. Buffers keep what they hold. */
    void bind(int stage) {
        install(stage, memos[stage].current());
        makeRoom(stage, true);
    }

    /** Takes the steps and checks of a stage that is bound already. */
    void install(int number, BoundStage stage) {
        if (bound[number] != stage) {
            bound[number] = stage;
            List<Integer> positions = stages.get(number).actions();
            for (int i = 0; i < positions.size(); i++) {
                steps[positions.get(i)] = stage.step(i);
            }
            List<Integer> checks = stages.get(number).checks();
            for (int i = 0; i < checks.size(); i++) {
                checkBounds[checks.get(i)] = stage.checkBound(i);
            }
        }
    }

    void makeRoom(int number, boolean keepContents) {
        BoundStage stage = Objects.requireNonNull(bound[number]);
        int[] slots = stageSlots[number];
        // Headroom spares a sequence that lengthens by one each time from allocating each time, where memory is ample.
        boolean ample = table.isSmall(stage.workspaceBytes());
        for (int i = 0; i < slots.length; i++) {
            table.makeRoom(slots[i], stage.count(i), ample, keepContents);
        }
    }

    /** Returns about how much of the workspace the stages needed when they were last bound. */
    long neededBytes() {
        long bytes = 0;
        for (BoundStage stage : bound) {
            bytes += stage == null ? 0 : stage.workspaceBytes();
        }
        return bytes;
    }

    /** Returns the step for a position among {@link Plan#actions}. */
    BoundStep step(int action) {
        return steps[action];
    }

    /** Runs a body, whose first stages are bound and whose inputs are in place. */
    void run() {
        launch(0, steps.length, true);
        checkComputedIndices();
    }

    void launch(int from, int to, boolean interruptible) {
        Stopwatch stopwatch = context.stopwatch;
        for (int action = from; action < to; action++) {
            if (interruptible) {
                Phase.stopIfInterrupted();
            }
            if (stopwatch != null && actions.get(action) instanceof Plan.Launch launch) {
                stopwatch.time(launch, steps[action], table.arguments(action), context);
            } else {
                steps[action].launch(context.lane, table.arguments(action));
            }
        }
    }

    void checkInputIndices(NdArray[] inputs) {
        for (int i = 0; i < extremes.length; i++) {
            if (plan.checks().get(i).indices() instanceof Check.InInput input) {
                check(i, inputs[input.position()]);
            }
        }
    }

    void checkComputedIndices() {
        if (!readsBack) {
            return;
        }
        for (int i = 0; i < extremes.length; i++) {
            NdArray extreme = extremes[i];
            if (extreme != null && plan.checks().get(i).indices() instanceof Check.InSlot computed) {
                context.lane.download(table.get(computed.slot()), extreme.data());
            }
        }
        context.lane.finish();
        for (int i = 0; i < extremes.length; i++) {
            NdArray extreme = extremes[i];
            if (extreme != null) {
                check(i, extreme);
            }
        }
    }

    private void check(int position, NdArray values) {
        if (checkBounds[position] != BoundStage.SKIPPED) {
            plan.checks().get(position).rule().requireInRange(values, checkBounds[position]);
        }
    }
}
