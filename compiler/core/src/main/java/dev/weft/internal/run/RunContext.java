package dev.weft.internal.run;

import dev.weft.internal.backend.Lane;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the frames of one workspace share. */
final class RunContext {
    final Lane lane;
    final RunSizes sizes = new RunSizes();

    /** Every frame, the program's first. */
    final List<Frame> frames = new ArrayList<>();

    /** Those of every loop, which may show the caller's arrays. */
    final List<Lane.Window> windows = new ArrayList<>();

    /** Not null while a run is being profiled. */
    @Nullable
    Stopwatch stopwatch;

    private final boolean[] flag = new boolean[1];

    RunContext(Lane lane) {
        this.lane = lane;
    }

    /** Fills an array from the start of a buffer, once all that is enqueued has been done. */
    void read(Object buffer, Object array) {
        lane.download(buffer, array);
        lane.finish();
    }

    boolean isTrue(Object condition) {
        read(condition, flag);
        return flag[0];
    }
}
