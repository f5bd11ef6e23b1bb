package dev.weft.internal.run;

import dev.weft.array.NdArray;
import dev.weft.internal.backend.Memory;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.state.CacheStore;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs that leave no trace, for warming and timing: they work on copies of the states and the cache, and drop their outputs. Use each once. */
public final class Rehearsal {
    /** Code is asked for once it has lost some time, so a pause in the gains shorter than this says nothing. */
    private static final long SETTLED_NANOS = TimeUnit.MILLISECONDS.toNanos(800);

    private static final double NOTABLE_GAIN = 0.95;

    /** Enough to allocate, record and replay. */
    private static final int DEVICE_RUNS = 3;

    private final Executable executable;
    private final Map<String, NdArray> inputs;
    private final Map<String, Long> bound;
    private final @Nullable CacheStore cache;

    /** Those of the first run, which later ones fill again if their shapes cannot change. */
    private @Nullable Map<String, NdArray> outputs;

    private final List<NdArray> states;
    private final List<Object> buffers = new ArrayList<>();

    public Rehearsal(
            Executable executable, Map<String, NdArray> inputs, Map<String, Long> bound, @Nullable CacheStore cache) {
        this.executable = executable;
        this.inputs = inputs;
        this.bound = bound;
        this.cache = cache == null ? null : cache.copy();
        this.states = executable.states().stream().map(StateVariable::snapshot).toList();
    }

    /** Runs until the best time has stopped falling and no faster code is being made, and tells whether that came within the budget. */
    public boolean warmUp(long budgetNanos) {
        long start = System.nanoTime();
        long lastGain = start;
        long best = Long.MAX_VALUE;
        try {
            for (int runs = 1; System.nanoTime() - start < budgetNanos; runs++) {
                long before = System.nanoTime();
                run(null);
                long now = System.nanoTime();
                if (now - before < NOTABLE_GAIN * best || executable.loaded().awaitsFasterCode()) {
                    best = Math.min(best, now - before);
                    lastGain = now;
                }
                if (executable.memory().isHost() ? now - lastGain > SETTLED_NANOS : runs >= DEVICE_RUNS) {
                    return true;
                }
            }
            return false;
        } finally {
            freeCopies();
        }
    }

    /** Runs once, and returns the time of each launch. */
    public List<LaunchTiming> profile() {
        Map<Kernel, Boolean> interpreted = executable.loaded().kernelsInterpreted();
        Stopwatch stopwatch = new Stopwatch();
        runOnce(stopwatch);
        return executable
                .plan()
                .launches()
                .map(launch -> {
                    Stopwatch.Reading reading = stopwatch.of(launch);
                    return new LaunchTiming(
                            launch.kernel(),
                            reading.loops(),
                            interpreted.getOrDefault(launch.kernel(), false),
                            reading.launches(),
                            reading.nanos());
                })
                .toList();
    }

    /** Runs once, for outputs whose shapes only a run can tell. */
    Map<String, NdArray> outputs() {
        return runOnce(null);
    }

    private Map<String, NdArray> runOnce(@Nullable Stopwatch stopwatch) {
        try {
            return run(stopwatch);
        } finally {
            freeCopies();
        }
    }

    private void freeCopies() {
        buffers.forEach(executable.memory()::free);
        if (cache != null) {
            cache.release();
        }
    }

    private Map<String, NdArray> run(@Nullable Stopwatch stopwatch) {
        Memory memory = executable.memory();
        for (int i = 0; i < states.size(); i++) {
            NdArray state = states.get(i);
            boolean fresh = i == buffers.size();
            if (fresh) {
                buffers.add(memory.allocate(state.dtype().realType(), Array.getLength(state.data())));
            }
            // Each run starts from the same values: a position that kept advancing would leave its cache.
            if (fresh || executable.plan().states().get(i).assigned()) {
                memory.upload(state.data(), buffers.get(i));
            }
        }
        Map<String, NdArray> results = executable.execute(inputs, bound, cache, outputs, buffers.toArray(), stopwatch);
        outputs = executable.hasOutputsSizedByData() ? null : results;
        return results;
    }
}
