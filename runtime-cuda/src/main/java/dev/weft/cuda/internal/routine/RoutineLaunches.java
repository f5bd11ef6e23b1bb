package dev.weft.cuda.internal.routine;

import dev.weft.array.DType;
import dev.weft.cuda.internal.emit.Counts;
import dev.weft.cuda.internal.emit.GridLaunch;
import dev.weft.cuda.internal.emit.LaunchPlanner;
import dev.weft.cuda.internal.emit.RoutineLibrary;
import dev.weft.cuda.internal.emit.Source;
import java.util.ArrayList;
import java.util.List;

/** Collects the launches of a routine at fixed sizes. Its slots are its operands, its results, and then its temporaries. */
final class RoutineLaunches {
    private final int slots;
    private final List<GridLaunch> launches = new ArrayList<>();
    private final List<Long> temporaryBytes = new ArrayList<>();

    RoutineLaunches(int slots) {
        this.slots = slots;
    }

    /** Returns the slot of a buffer that launches share, and that holds anything beforehand. */
    int temporary(DType type, long length) {
        temporaryBytes.add(length * type.bytes());
        return slots + temporaryBytes.size() - 1;
    }

    void addBlocks(Source kernel, long blocks, int[] buffers, long... scalars) {
        if (blocks > 0) {
            launches.add(new GridLaunch(kernel, Math.toIntExact(blocks), buffers, scalars));
        }
    }

    /** Adds a launch of at least so many threads. */
    void addThreads(Source kernel, long threads, int[] buffers, long... scalars) {
        addBlocks(kernel, Counts.ceilDiv(threads, RoutineLibrary.THREADS), buffers, scalars);
    }

    LaunchPlanner.Work toWork() {
        return new LaunchPlanner.Work(
                List.copyOf(launches),
                slots,
                temporaryBytes.stream().mapToLong(Long::longValue).toArray());
    }
}
