package dev.weft.internal.run;

import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.error.InsufficientMemoryException;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.backend.Backend;
import dev.weft.internal.backend.Memory;
import dev.weft.internal.concurrent.BoundedCache;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.plan.Lowering;
import dev.weft.internal.plan.Plan;
import dev.weft.internal.plan.Signature;
import dev.weft.internal.state.CacheStore;
import dev.weft.internal.state.StateCell;
import dev.weft.internal.state.StateLocks;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** One graph, ready to run on one backend from any number of threads. */
public final class Executable {
    private static final int MAX_BINDINGS = 256;

    /** Keeps the executable's device memory alive while a run uses it. Close it once for each time it was obtained. */
    public final class Lease implements AutoCloseable {
        private Lease() {}

        public Executable executable() {
            return Executable.this;
        }

        @Override
        public void close() {
            Executable.this.close();
        }
    }

    private final Signature signature;
    private final Plan plan;
    private final LoadedPlan loaded;
    private final BoundedCache<Map<String, Long>, Binding> bindings = new BoundedCache<>(MAX_BINDINGS, unused -> {});
    private final WorkspacePool pool;
    private final Lease lease = new Lease();

    /** Made ahead of time, for a heap that has no room even for an exception. */
    private final InsufficientMemoryException fullHeap = new InsufficientMemoryException(
            "the heap has no room to run the program. Raise -Xmx, or try again with less work under way.");

    /** The owner and each open lease. */
    private final AtomicInteger holders = new AtomicInteger(1);

    /** Null if callers bring the states' buffers to each run. */
    private final @Nullable StateLocks locks;

    /** Compiles for a backend that is connected. */
    public Executable(Lowering lowering, Backend backend) {
        this(lowering, backend, WorkspacePool.open(backend.memory()));
    }

    Executable(Lowering lowering, Backend backend, WorkspacePool pool) {
        this.signature = lowering.signature();
        this.plan = lowering.plan();
        this.pool = pool;
        this.locks = locksFor(plan.states());
        this.loaded = new LoadedPlan(lowering, backend);
    }

    /** Returns a lease, or null if the executable has been closed and released. */
    public @Nullable Lease tryLease() {
        for (int count = holders.get(); count > 0; count = holders.get()) {
            if (holders.compareAndSet(count, count + 1)) {
                return lease;
            }
        }
        return null;
    }

    /** Gives up the owner's hold. The memory is freed when the last lease ends too. */
    public void close() {
        if (holders.decrementAndGet() == 0) {
            try {
                pool.drain(loaded);
            } finally {
                loaded.close();
            }
        }
    }

    public Map<String, NdArray> run(Map<String, NdArray> inputs, Map<String, Long> bound, @Nullable CacheStore cache) {
        return execute(inputs, bound, cache, null, null, null);
    }

    public void runInto(
            Map<String, NdArray> inputs,
            Map<String, Long> bound,
            @Nullable CacheStore cache,
            Map<String, NdArray> outputs) {
        execute(inputs, bound, cache, Objects.requireNonNull(outputs, "outputs"), null, null);
    }

    /** Runs with the given buffers, in the order of {@link #states()}, in place of the states' own storage. */
    public Map<String, NdArray> runOn(Object[] states, Map<String, NdArray> inputs, Map<String, Long> bound) {
        return execute(inputs, bound, null, null, states, null);
    }

    /** Returns the variables that a run reads or assigns. */
    public List<StateVariable> states() {
        return plan.states().stream().map(Plan.StateUse::variable).toList();
    }

    public Map<String, NdArray> allocateOutputs(
            Map<String, NdArray> inputs, Map<String, Long> bound, @Nullable CacheStore cache) {
        Arrangement outputs = binding(inputs, withCacheLength(bound, cache)).outputs();
        return outputs != null ? outputs.allocate() : new Rehearsal(this, inputs, bound, cache).outputs();
    }

    Map<String, Long> withCacheLength(Map<String, Long> bound, @Nullable CacheStore cache) {
        if (cache == null && !plan.caches().isEmpty()) {
            throw new BadRequestException(
                    "the program attends through a CacheLayout, so a run needs a cache: program.with(layout.newCache())");
        }
        return cache == null ? bound : cache.withLength(bound);
    }

    boolean hasOutputsSizedByData() {
        return signature.hasOutputsSizedByData();
    }

    Plan plan() {
        return plan;
    }

    Memory memory() {
        return loaded.memory();
    }

    LoadedPlan loaded() {
        return loaded;
    }

    long computedBytes() {
        return loaded.computedBytes();
    }

    Binding binding(Map<String, NdArray> inputs, Map<String, Long> bound) {
        try {
            return bindings.get(signature.dimensions(inputs, bound), sizes -> new Binding(signature, loaded, sizes));
        } catch (InvalidInputException e) {
            throw Failures.ofRequest(e);
        }
    }

    /**
     * Runs the plan, and returns the outputs.
     *
     * @param outputs the arrays to fill, or null for new ones
     * @param states the states' buffers, or null for their own
     * @param stopwatch if not null, times each launch
     */
    Map<String, NdArray> execute(
            Map<String, NdArray> inputs,
            Map<String, Long> bound,
            @Nullable CacheStore cache,
            @Nullable Map<String, NdArray> outputs,
            Object @Nullable [] states,
            @Nullable Stopwatch stopwatch) {
        if (cache != null) {
            lock(cache.lock());
        }
        try {
            Map<String, Long> sizes = withCacheLength(bound, cache);
            Workspace idle = pool.take(loaded);
            try {
                return attempt(idle, inputs, sizes, cache, outputs, states, stopwatch);
            } catch (InsufficientMemoryException e) {
                if (!mayFitNow(inputs, sizes, idle != null)) {
                    throw e;
                }
                return attempt(null, inputs, sizes, cache, outputs, states, stopwatch);
            }
        } finally {
            if (cache != null) {
                cache.lock().unlock();
            }
        }
    }

    /** Frees what idle workspaces hold. The one that failed may also have held buffers for other sizes, if it was reused. */
    private boolean mayFitNow(Map<String, NdArray> inputs, Map<String, Long> bound, boolean reused) {
        try {
            // This throws again for sizes that can never fit, which should cost other programs nothing.
            binding(inputs, bound);
            return IdleWorkspaces.release(loaded.memory()) || reused;
        } catch (OutOfMemoryError e) {
            return false;
        }
    }

    /** Runs in the idle workspace, or else in a new one. */
    private Map<String, NdArray> attempt(
            @Nullable Workspace idle,
            Map<String, NdArray> inputs,
            Map<String, Long> bound,
            @Nullable CacheStore cache,
            @Nullable Map<String, NdArray> outputs,
            Object @Nullable [] states,
            @Nullable Stopwatch stopwatch) {
        Workspace workspace = idle;
        boolean reusable = false;
        try {
            workspace = idle != null ? idle : pool.create(() -> new Workspace(signature, loaded));
            // Sizes that can never fit are refused here, at no cost to the workspace.
            reusable = true;
            Binding binding = collectInputs(workspace, inputs, bound);
            reusable = false;
            workspace.expectOutputs(binding, outputs);
            for (int i = 0; cache != null && i < plan.caches().size(); i++) {
                workspace.states[plan.states().size() + i] =
                        cache.fetch(plan.caches().get(i), loaded.memory());
            }
            runWithStates(workspace, binding, states, stopwatch);
            reusable = true;
            return workspace.results();
        } catch (BadRequestException | CancellationException e) {
            // These stop a run at a known point. After anything else the lane is in doubt.
            reusable = true;
            throw e;
        } catch (RuntimeException | Error e) {
            if (workspace != null && workspace.wroteState()) {
                throw new IllegalStateException(
                        "the run failed after it had begun to write its states. Restore them from a checkpoint.", e);
            }
            InsufficientMemoryException shortage = asShortage(e);
            if (shortage != null) {
                throw shortage;
            }
            throw e;
        } finally {
            if (workspace != null) {
                putAway(workspace, reusable);
            }
        }
    }

    private @Nullable InsufficientMemoryException asShortage(Throwable failure) {
        try {
            return Failures.asShortage(failure, "run the program");
        } catch (OutOfMemoryError e) {
            return fullHeap;
        }
    }

    private void putAway(Workspace workspace, boolean reusable) {
        workspace.detach();
        if (reusable) {
            pool.giveBack(workspace);
        } else {
            pool.discard(workspace);
        }
    }

    private Binding collectInputs(Workspace workspace, Map<String, NdArray> inputs, Map<String, Long> bound) {
        Binding last = workspace.lastBinding;
        if (last != null && workspace.lastBound.equals(bound) && last.inputs().collect(inputs, workspace.inputs)) {
            return last;
        }
        Binding binding = binding(inputs, bound);
        if (!binding.inputs().collect(inputs, workspace.inputs)) {
            throw binding.inputs().mismatch("input", inputs);
        }
        workspace.lastBinding = binding;
        workspace.lastBound = bound;
        return binding;
    }

    private void runWithStates(
            Workspace workspace, Binding binding, Object @Nullable [] states, @Nullable Stopwatch stopwatch) {
        if (states != null) {
            System.arraycopy(states, 0, workspace.states, 0, plan.states().size());
            workspace.run(binding, stopwatch);
        } else if (locks == null) {
            throw new IllegalStateException("a state that is no StateCell has no storage of its own");
        } else {
            lock(locks);
            try {
                locks.fetch(loaded.memory(), workspace.states);
                workspace.run(binding, stopwatch);
            } finally {
                locks.unlock();
            }
        }
    }

    private static void lock(StateLocks locks) {
        try {
            locks.lockInterruptibly();
        } catch (InterruptedException e) {
            throw interruptedWhileWaiting();
        }
    }

    private static void lock(Lock lock) {
        try {
            lock.lockInterruptibly();
        } catch (InterruptedException e) {
            throw interruptedWhileWaiting();
        }
    }

    private static CancellationException interruptedWhileWaiting() {
        Thread.currentThread().interrupt();
        return Phase.interruption();
    }

    private static @Nullable StateLocks locksFor(List<Plan.StateUse> uses) {
        if (!uses.stream().allMatch(use -> use.variable() instanceof StateCell)) {
            return null;
        }
        List<StateCell> cells =
                uses.stream().map(use -> (StateCell) use.variable()).toList();
        return new StateLocks(cells, position -> uses.get(position).assigned());
    }
}
