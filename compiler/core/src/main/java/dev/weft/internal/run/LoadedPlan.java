package dev.weft.internal.run;

import dev.weft.array.DType;
import dev.weft.internal.array.ConstantData;
import dev.weft.internal.backend.Backend;
import dev.weft.internal.backend.BoundStep;
import dev.weft.internal.backend.Lane;
import dev.weft.internal.backend.Memory;
import dev.weft.internal.backend.PreparedStep;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.plan.Lowering;
import dev.weft.internal.plan.Plan;
import dev.weft.internal.plan.Stage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A plan on a device: its constants uploaded or computed, and its kernels compiled. So are its bodies'. */
final class LoadedPlan {
    private final Backend backend;
    private final Memory memory;
    private final Plan plan;
    private final @Nullable Object[] constants;
    private final List<ConstantData.Variant> shares = new ArrayList<>();
    private final List<PreparedStep> prepared = new ArrayList<>();
    private final List<Plan.Action> actions;
    private final List<Stage> stages;
    private final IdentityHashMap<Plan.Launch, PreparedStep> stepsByLaunch = new IdentityHashMap<>();
    private final List<LoadedPlan> bodies = new ArrayList<>();
    private final List<ConstantData> hostConstants;
    private final long computedBytes;
    private final long deviceConstantBytes;
    private volatile boolean commitLinked;

    LoadedPlan(Lowering lowering, Backend backend) {
        this.backend = backend;
        this.memory = backend.memory();
        this.plan = lowering.plan();
        this.actions = plan.actions();
        this.stages = Stage.of(plan);
        ConstantLoader loader = new ConstantLoader(plan, lowering.constants(), backend, shares);
        boolean loaded = false;
        try {
            loader.derive();
            List<Plan.Launch> launches = actions.stream()
                    .filter(Plan.Launch.class::isInstance)
                    .map(Plan.Launch.class::cast)
                    .toList();
            prepared.addAll(backend.prepare(Lists.map(launches, loader::request)));
            IntStream.range(0, launches.size()).forEach(i -> stepsByLaunch.put(launches.get(i), prepared.get(i)));
            this.constants = loader.buffers(prepared);
            this.hostConstants = memory.isHost() ? List.copyOf(loader.onHost()) : List.of();
            this.computedBytes = loader.computedBytes();
            this.deviceConstantBytes = loader.deviceBytes();
            lowering.bodies().forEach(body -> bodies.add(new LoadedPlan(body, backend)));
            loaded = true;
        } finally {
            if (!loaded) {
                release();
            }
        }
    }

    /** Returns the size of the constants that were computed for this plan, as no other had them. */
    long computedBytes() {
        return computedBytes
                + bodies.stream().mapToLong(LoadedPlan::computedBytes).sum();
    }

    Plan plan() {
        return plan;
    }

    List<Stage> stages() {
        return stages;
    }

    /** Returns the body of one of this plan's decisions. */
    LoadedPlan body(Plan wanted) {
        return bodies.stream().filter(body -> body.plan == wanted).findFirst().orElseThrow();
    }

    /** Tells whether a workspace, rather than the caller or the program, owns the buffer of a slot. */
    boolean belongsToWorkspace(int slot) {
        return switch (plan.slots().get(slot).role()) {
            case SCRATCH -> true;
            case INPUT, OUTPUT -> !memory.isHost();
            case STATE, CONSTANT, BORROWED -> false;
        };
    }

    Memory memory() {
        return memory;
    }

    /** Makes the first commit of the plan on the host safe from the JVM's own allocations. */
    void linkCommit(Frame frame, RunContext context) {
        if (!commitLinked && memory.isHost()) {
            new DryCommit(plan, memory, context.sizes).run(context.lane, frame);
            commitLinked = true;
        }
    }

    boolean awaitsFasterCode() {
        return prepared.stream().anyMatch(PreparedStep::awaitsFasterCode)
                || Lists.any(bodies, LoadedPlan::awaitsFasterCode);
    }

    /** Tells for each distinct kernel whether it is interpreted. */
    Map<Kernel, Boolean> kernelsInterpreted() {
        IdentityHashMap<Kernel, Boolean> kernels = new IdentityHashMap<>();
        stepsByLaunch.forEach((launch, step) -> kernels.put(launch.kernel(), step.isInterpreted()));
        bodies.forEach(body -> body.kernelsInterpreted().forEach(kernels::put));
        return kernels;
    }

    /** Returns the constants, if launches read them from the heap. */
    List<ConstantData> hostConstants() {
        return Stream.concat(hostConstants.stream(), bodies.stream().flatMap(body -> body.hostConstants().stream()))
                .toList();
    }

    /** Returns the size of the constants that launches read from a device's own memory. */
    long deviceConstantBytes() {
        return deviceConstantBytes
                + bodies.stream().mapToLong(LoadedPlan::deviceConstantBytes).sum();
    }

    Lane openLane() {
        return backend.openLane();
    }

    /** Returns a constant slot's buffer, or null if no launch reads it. */
    @Nullable
    Object constant(int slot) {
        return constants[slot];
    }

    /** Returns the step for a launch or a copy, given its position among the plan's {@linkplain Plan#actions actions}. */
    BoundStep bind(int action, ToLongFunction<String> sizes) {
        if (actions.get(action) instanceof Plan.Launch launch) {
            return Objects.requireNonNull(stepsByLaunch.get(launch)).bind(launch.evaluate(sizes));
        }
        Plan.Copy copy = (Plan.Copy) actions.get(action);
        DType dtype = plan.slots().get(copy.target()).dtype();
        long count = copy.count().evaluate(sizes);
        return (lane, buffers) -> lane.copy(buffers[0], 0, buffers[1], 0, dtype, count);
    }

    void close() {
        Arrays.fill(constants, null);
        release();
    }

    private void release() {
        bodies.forEach(LoadedPlan::close);
        prepared.forEach(PreparedStep::close);
        for (ConstantData.Variant share : shares) {
            if (share instanceof SharedBuffers buffers) {
                buffers.release();
            }
        }
    }
}
