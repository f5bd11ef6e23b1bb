package dev.weft.cpu.internal.launch;

import dev.weft.array.DType;
import dev.weft.internal.exec.HostMemory;
import dev.weft.internal.exec.Lane;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs launches on the calling thread, with help from the pool. It allocates nothing once it has seen a launch. */
public final class CpuLane implements Lane {
    private final List<Seat> seats;
    private final ThreadPool.Job job = new ThreadPool.Job(this::takeTasks);
    private final AtomicLong nextTask = new AtomicLong();
    private final List<Object> temporaries = new ArrayList<>();

    // The current launch. Offering the job publishes these to the pool's threads.
    private @Nullable Launch launch;
    private Object[] buffers = {};

    public CpuLane(int threads) {
        this.seats = Stream.generate(Seat::new).limit(threads).toList();
    }

    /** Returns an array of at least this length that stays the caller's until the next call with the same number. */
    Object temporary(int number, DType type, long length) {
        while (temporaries.size() <= number) {
            temporaries.add(new byte[0]);
        }
        Object array = temporaries.get(number);
        if (array.getClass().getComponentType() != type.storageType() || Array.getLength(array) < length) {
            array = HostMemory.INSTANCE.allocate(type, length);
            temporaries.set(number, array);
        }
        return array;
    }

    void run(Launch next, Object[] nextBuffers) {
        long tasks = next.tasks();
        int helpers = (int) Math.min(next.threads, tasks) - 1;
        if (helpers > 0) {
            launch = next;
            buffers = nextBuffers;
            nextTask.set(0);
            ThreadPool.share(job, helpers);
            return;
        }
        Seat seat = seats.get(0);
        Worker worker = seat.worker(next.workers);
        worker.bind(nextBuffers, next.sizes);
        for (long task = 0; task < tasks; task++) {
            next.runTask(worker, seat, task);
        }
    }

    private void takeTasks(int seatNumber) {
        Launch current = Objects.requireNonNull(launch);
        Seat seat = seats.get(seatNumber);
        Worker worker = seat.worker(current.workers);
        worker.bind(buffers, current.sizes);
        long tasks = current.tasks();
        for (long task = nextTask.getAndIncrement(); task < tasks; task = nextTask.getAndIncrement()) {
            current.runTask(worker, seat, task);
        }
    }
}
