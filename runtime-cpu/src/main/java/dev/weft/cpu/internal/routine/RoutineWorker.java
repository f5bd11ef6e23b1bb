package dev.weft.cpu.internal.routine;

import dev.weft.cpu.internal.launch.Seat;
import dev.weft.cpu.internal.launch.Worker;
import java.util.Objects;

/** What one thread sees of a routine: its buffers, each an array and a start in it, and the thread's scratch memory. */
final class RoutineWorker extends Worker {
    final SortKeys keys = new SortKeys();
    final SortKeys otherKeys = new SortKeys();

    private final Seat seat;

    RoutineWorker(Seat seat) {
        this.seat = seat;
    }

    Object array(int slot) {
        return Objects.requireNonNull(buffers[slot]);
    }

    int start(int slot) {
        return starts[slot];
    }

    int[] ints(int slot) {
        return (int[]) array(slot);
    }

    long[] longs(int slot) {
        return (long[]) array(slot);
    }

    Seat seat() {
        return seat;
    }

    <T> T scratch(Seat.Equipment<T> kind) {
        return seat.equipment(kind);
    }
}
