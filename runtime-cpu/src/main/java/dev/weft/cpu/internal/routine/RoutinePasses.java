package dev.weft.cpu.internal.routine;

import dev.weft.array.DType;
import dev.weft.cpu.internal.launch.ChunkedLaunch;
import dev.weft.internal.backend.BoundStep;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleToIntFunction;
import java.util.function.ObjIntConsumer;

/** Collects the passes of a routine at fixed sizes. Its slots are its operands, its results, and then its temporaries. */
final class RoutinePasses {
    private final int slots;
    private final DoubleToIntFunction threadsForWork;
    private final List<BoundStep> passes = new ArrayList<>();
    private final List<ChunkedLaunch.Temporary> temporaries = new ArrayList<>();

    RoutinePasses(int slots, DoubleToIntFunction threadsForWork) {
        this.slots = slots;
        this.threadsForWork = threadsForWork;
    }

    /** Returns how many threads are worth waking for some work, counted in vector additions per element. */
    int threadsFor(double work) {
        return threadsForWork.applyAsInt(work);
    }

    void add(int units, int threads, RoutinePass.Body body) {
        passes.add(new RoutinePass(units, threads, body));
    }

    /** Adds a pass whose units are large enough to be taken one at a time. */
    void addEach(int units, int threads, ObjIntConsumer<RoutineWorker> body) {
        add(units, threads, (worker, from, to) -> {
            for (int unit = from; unit < to; unit++) {
                body.accept(worker, unit);
            }
        });
    }

    /** Returns the slot of an array that passes share. It starts at 0, and holds anything beforehand. */
    int temporary(DType type, long length) {
        temporaries.add(new ChunkedLaunch.Temporary(type, length));
        return slots + temporaries.size() - 1;
    }

    BoundStep toStep() {
        return new ChunkedLaunch(List.copyOf(passes), slots, List.copyOf(temporaries));
    }
}
