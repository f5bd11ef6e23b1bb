package dev.weft.internal.run;

import dev.weft.array.NdArray;
import dev.weft.internal.backend.Lane;
import dev.weft.internal.plan.Decision;
import dev.weft.internal.plan.Plan;
import dev.weft.internal.plan.Signature;
import dev.weft.internal.plan.Stage;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** All that one run at a time needs for itself: a lane, scratch buffers, and places for the caller's arrays. */
final class Workspace {
    /** After this many runs in a row that need under a quarter of what is held, the excess is given back. */
    private static final int SHRINK_AFTER_RUNS = 64;

    private static final long SMALL_ENOUGH_TO_KEEP = 4L << 20;

    final NdArray[] inputs;

    /** The buffers of the plan's states, and then those of its caches. */
    final Object[] states;

    final WorkspacePool.Ticket ticket;

    /** The binding of the previous run, which the next is likely to share, and the dimensions bound by hand for it. */
    @Nullable
    Binding lastBinding;

    Map<String, Long> lastBound = Map.of();

    private final NdArray[] outputs;
    private final Signature signature;
    private final Plan plan;
    private final LoadedPlan loaded;
    private final boolean onHost;
    private final Lane lane;
    private final RunContext context;
    private final Frame frame;

    /** The actions that compute, up to the first decision. Only they can be recorded, as a recording cannot look at data. */
    private final Phase lead;

    private final int firstDecision;
    private final Phase commit;

    /** The binding whose sizes the context has. */
    private @Nullable Binding started;

    /** The outputs of the last run, where data decide their shapes. */
    private @Nullable Arrangement foundOutputs;

    /** The arrays that the run under way fills. Where data decide their shapes, it has none at first but the caller's. */
    private @Nullable Map<String, NdArray> results;

    private int wastefulRuns;
    private boolean wroteState;

    Workspace(Signature signature, LoadedPlan loaded) {
        this.signature = signature;
        this.plan = loaded.plan();
        this.inputs = new NdArray[signature.inputs().size()];
        this.outputs = new NdArray[signature.outputs().size()];
        this.states = new Object[plan.states().size() + plan.caches().size()];
        this.loaded = loaded;
        this.onHost = loaded.memory().isHost();
        this.lane = loaded.openLane();
        this.context = new RunContext(lane);
        this.frame = new Frame(loaded, context);
        int computeLength = plan.compute().size();
        this.firstDecision = (int) plan.compute().stream()
                .takeWhile(action -> !(action instanceof Decision))
                .count();
        this.lead = new Phase(lane, frame, 0, firstDecision, true);
        this.commit = new Phase(
                lane, frame, computeLength, computeLength + plan.commit().size(), false);
        this.ticket = new WorkspacePool.Ticket(this, loaded);
    }

    /** Takes the arrays that the next run is to fill, or null for new ones. */
    void expectOutputs(Binding binding, @Nullable Map<String, NdArray> given) {
        results = given;
        Arrangement known = binding.outputs();
        if (known != null) {
            collectOutputs(known, binding);
        }
    }

    /** Runs the plan on the arrays and states that have been put in this workspace. */
    void run(Binding binding, @Nullable Stopwatch stopwatch) {
        Phase.stopIfInterrupted();
        context.stopwatch = stopwatch;
        start(binding);
        try {
            attach();
            launch(lead, recording(lead, binding));
            frame.launch(firstDecision, plan.compute().size(), true);
            frame.checkComputedIndices();
            if (binding.outputs() == null) {
                if (foundOutputs == null || !foundOutputs.holdsAt(context.sizes)) {
                    foundOutputs = new Arrangement(signature.outputs(), context.sizes);
                }
                collectOutputs(foundOutputs, binding);
            }
            if (!plan.commit().isEmpty()) {
                commit(binding);
            }
            for (int i = 0; i < outputs.length; i++) {
                if (frame.table.owns(inputs.length + i)) {
                    lane.download(frame.table.get(inputs.length + i), outputs[i].data());
                }
            }
        } finally {
            // Also after a failure: the caller's arrays and the states' locks are about to be given back.
            lane.finish();
        }
    }

    /** Returns the outputs of the run that has just ended. */
    Map<String, NdArray> results() {
        return Objects.requireNonNull(results);
    }

    /** Tells whether the run under way has begun its commit, after which it cannot be said to have changed nothing. */
    boolean wroteState() {
        return wroteState;
    }

    long heldBytes() {
        long bytes = 0;
        for (int i = 0; i < context.frames.size(); i++) {
            bytes += context.frames.get(i).table.heldBytes();
        }
        return bytes;
    }

    /** Lets go of the caller's arrays, which an idle workspace must not keep alive. */
    void detach() {
        for (int slot = 0; onHost && slot < inputs.length + outputs.length + states.length; slot++) {
            if (!frame.table.owns(slot)) {
                frame.table.set(slot, null);
            }
        }
        for (int body = 1; body < context.frames.size(); body++) {
            context.frames.get(body).table.returnBorrowed();
        }
        for (int i = 0; i < context.windows.size(); i++) {
            context.windows.get(i).show(null, 0, 0);
        }
        Arrays.fill(inputs, null);
        Arrays.fill(outputs, null);
        Arrays.fill(states, null);
        results = null;
        wroteState = false;
    }

    void close() {
        try {
            lead.forget();
            commit.forget();
            lane.close();
        } finally {
            freeBuffers();
        }
    }

    private void start(Binding binding) {
        boolean fits = binding == started;
        started = null;
        if (!fits) {
            context.sizes.reset(binding.dimensions());
            frame.install(Stage.START, binding.start());
        }
        frame.checkInputIndices(inputs);
        if (hasLongBeenWasteful()) {
            freeBuffers();
            fits = false;
        }
        if (!fits) {
            frame.makeRoom(Stage.START, false);
        }
        started = binding;
    }

    private boolean hasLongBeenWasteful() {
        long held = heldBytes();
        long needed = 0;
        for (int i = 0; held > SMALL_ENOUGH_TO_KEEP && i < context.frames.size(); i++) {
            needed += context.frames.get(i).neededBytes();
        }
        wastefulRuns = held > SMALL_ENOUGH_TO_KEEP && held / 4 > needed ? wastefulRuns + 1 : 0;
        return wastefulRuns > SHRINK_AFTER_RUNS;
    }

    private void freeBuffers() {
        context.frames.forEach(each -> each.table.freeAll());
    }

    private void collectOutputs(Arrangement expected, Binding binding) {
        Map<String, NdArray> arrays = results != null ? results : expected.allocate();
        if (!expected.collect(arrays, outputs)) {
            throw expected.mismatch("output", arrays);
        }
        if (results != null) {
            expected.requireSeparateStorage(outputs, binding.inputs(), inputs);
        }
        results = arrays;
    }

    private void attach() {
        BufferTable table = frame.table;
        for (int i = 0; i < inputs.length; i++) {
            if (onHost) {
                table.set(i, inputs[i].data());
            } else if (inputs[i].size() > 0 && !plan.slots().get(i).counts().isEmpty()) {
                lane.upload(inputs[i].data(), table.get(i));
            }
        }
        for (int i = 0; i < outputs.length; i++) {
            if (!table.owns(inputs.length + i)) {
                table.set(inputs.length + i, outputs[i].data());
            }
        }
        for (int i = 0; i < states.length; i++) {
            table.set(inputs.length + outputs.length + i, states[i]);
        }
    }

    /** All that may fail or allocate comes before the first write. */
    private void commit(Binding binding) {
        commit.reserve();
        Lane.Replay recording = firstDecision < plan.compute().size() ? null : recording(commit, binding);
        lane.beginCommit();
        try {
            loaded.linkCommit(frame, context);
            Phase.stopIfInterrupted();
            wroteState = true;
            launch(commit, recording);
        } finally {
            lane.endCommit();
        }
    }

    private Lane.@Nullable Replay recording(Phase phase, Binding binding) {
        return !onHost && context.stopwatch == null ? phase.recording(binding) : null;
    }

    private static void launch(Phase phase, Lane.@Nullable Replay recording) {
        if (recording != null) {
            recording.launch();
        } else {
            phase.launch();
        }
    }
}
