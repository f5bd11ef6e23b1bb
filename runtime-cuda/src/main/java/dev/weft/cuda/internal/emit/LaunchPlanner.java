package dev.weft.cuda.internal.emit;

import java.util.List;

/** Turns a kernel into launches. It is used from many threads. */
public interface LaunchPlanner {
    /**
     * What to do at some sizes.
     *
     * @param firstTemporarySlot slots from this one on name temporaries, not the step's buffers
     * @param temporaryBytes the size of each temporary
     */
    record Work(List<GridLaunch> launches, int firstTemporarySlot, long[] temporaryBytes) {
        public List<Source> sources() {
            return launches.stream().map(GridLaunch::source).distinct().toList();
        }
    }

    /** Returns the files that run if all sizes are fixed, and otherwise those that moderate sizes use. */
    List<Source> typicalSources();

    Work plan(long[] arguments);
}
