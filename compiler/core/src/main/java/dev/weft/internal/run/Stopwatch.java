package dev.weft.internal.run;

import dev.weft.internal.backend.BoundStep;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.plan.Plan;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.ToLongFunction;

/** Times each launch of a run on its own. One in a loop adds up its rounds. */
final class Stopwatch {
    /** The loops are those of the last launch. */
    record Reading(List<Long> loops, long launches, long nanos) {}

    private final IdentityHashMap<Plan.Launch, Reading> readings = new IdentityHashMap<>();

    void time(Plan.Launch launch, BoundStep step, Object[] buffers, RunContext context) {
        context.lane.finish();
        long start = System.nanoTime();
        step.launch(context.lane, buffers);
        context.lane.finish();
        long nanos = System.nanoTime() - start;
        ToLongFunction<String> sizes = Kernel.sizes(launch.evaluate(context.sizes));
        List<Long> loops = launch.kernel().nests().stream()
                .flatMap(List::stream)
                .map(loop -> loop.extent().evaluate(sizes))
                .toList();
        Reading before = of(launch);
        readings.put(launch, new Reading(loops, before.launches + 1, before.nanos + nanos));
    }

    Reading of(Plan.Launch launch) {
        return readings.getOrDefault(launch, new Reading(List.of(), 0, 0));
    }
}
