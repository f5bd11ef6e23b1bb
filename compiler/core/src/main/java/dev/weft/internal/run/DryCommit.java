package dev.weft.internal.run;

import dev.weft.array.DType;
import dev.weft.internal.backend.Lane;
import dev.weft.internal.backend.Memory;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.plan.Plan;
import java.util.Collections;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;

/**
 * Launches each kernel of a commit once on the host, with its results going to waste. The JVM allocates when it first
 * loads and links code, which no backend can do ahead of time in any other way.
 */
final class DryCommit {
    /** A kernel with a result of more than one part in so many of the memory is left out, lest the waste not fit. */
    private static final int PARTS_OF_MEMORY = 16;

    private final Plan plan;
    private final Memory memory;
    private final ToLongFunction<String> sizes;
    private final Map<DType, Long> lengths = new EnumMap<>(DType.class);
    private final Map<DType, Object> waste = new EnumMap<>(DType.class);

    DryCommit(Plan plan, Memory memory, ToLongFunction<String> sizes) {
        this.plan = plan;
        this.memory = memory;
        this.sizes = sizes;
    }

    void run(Lane lane, Frame frame) {
        Set<Kernel> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<Plan.Action> actions = plan.actions();
        for (int i = plan.compute().size(); i < actions.size(); i++) {
            if (actions.get(i) instanceof Plan.Launch launch && fits(launch) && seen.add(launch.kernel())) {
                launch.kernel().writes().forEach(buffer -> enlarge(buffer.dtype(), count(launch, buffer)));
                Object[] arguments = frame.table.arguments(i).clone();
                launch.kernel().writes().forEach(buffer -> arguments[buffer.slot()] = waste.get(buffer.dtype()));
                frame.step(i).launch(lane, arguments);
            }
        }
    }

    private boolean fits(Plan.Launch launch) {
        return launch.kernel().writes().stream()
                .allMatch(buffer ->
                        count(launch, buffer) * buffer.dtype().bytes() <= memory.capacityBytes() / PARTS_OF_MEMORY);
    }

    private void enlarge(DType type, long length) {
        if (lengths.getOrDefault(type, -1L) < length) {
            waste.remove(type);
            waste.put(type, memory.allocate(type, length));
            lengths.put(type, length);
        }
    }

    private long count(Plan.Launch launch, Buffer buffer) {
        return plan.slots().get(launch.slots().get(buffer.slot())).counts().stream()
                .mapToLong(count -> count.evaluate(sizes))
                .max()
                .orElse(0);
    }
}
