package dev.weft.internal.run;

import dev.weft.internal.backend.Lane;
import dev.weft.internal.concurrent.BoundedCache;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** A stretch of a plan's actions as one workspace launches it: one by one, or from a recording of an earlier run. */
final class Phase {
    private static final int MAX_RECORDINGS = 16;

    /** A sequence is recorded on its second use, so that sizes that occur once pay nothing for it. */
    private static final class Recording {
        int uses;
        Lane.@Nullable Replay replay;

        void close() {
            if (replay != null) {
                replay.close();
            }
        }
    }

    private final Lane lane;
    private final Frame frame;
    private final int from;
    private final int to;
    private final boolean interruptible;
    private final BoundedCache<Binding, Recording> recordings = new BoundedCache<>(MAX_RECORDINGS, Recording::close);
    private long recordedVersion;

    Phase(Lane lane, Frame frame, int from, int to, boolean interruptible) {
        this.lane = lane;
        this.frame = frame;
        this.from = from;
        this.to = to;
        this.interruptible = interruptible;
    }

    static void stopIfInterrupted() {
        if (Thread.currentThread().isInterrupted()) {
            throw interruption();
        }
    }

    static CancellationException interruption() {
        return new CancellationException("the run was interrupted");
    }

    /** Has the backend obtain all that the launches will need. */
    void reserve() {
        for (int action = from; action < to; action++) {
            frame.step(action).reserve(lane, frame.table.arguments(action).length);
        }
    }

    void launch() {
        frame.launch(from, to, interruptible);
    }

    /** Returns a recording to launch in place of the actions, if there is one or it is time to make one. */
    Lane.@Nullable Replay recording(Binding binding) {
        if (to - from < 2) {
            return null;
        }
        if (recordedVersion != frame.table.version()) {
            forget();
            recordedVersion = frame.table.version();
        }
        Recording recording = recordings.get(binding, any -> new Recording());
        if (recording.uses < 2 && ++recording.uses == 2) {
            recording.replay = lane.record(() -> frame.launch(from, to, false));
        }
        return recording.replay;
    }

    void forget() {
        recordings.clear();
    }
}
