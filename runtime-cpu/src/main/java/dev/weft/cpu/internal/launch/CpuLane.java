package dev.weft.cpu.internal.launch;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.MovingSpan;
import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.math.Multiples;
import dev.weft.internal.backend.BoundStep;
import dev.weft.internal.backend.HostMemory;
import dev.weft.internal.backend.Lane;
import dev.weft.internal.backend.Memory;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs launches on the calling thread, with help from the pool. It allocates nothing for a launch that it has
 * reserved for or run before. */
public final class CpuLane implements Lane {

    private static final int COUNTER_PITCH = 16;
    private static final Object[] NO_BUFFERS = {};

    private final List<Seat> seats;
    private final ThreadPool.Job job = new ThreadPool.Job(this::takeTasks);
    /** For each seat, the next task of its share. The counters lie a cache line apart. */
    private final AtomicLongArray nextTasks;

    private final Map<DType, List<Object>> temporaries = new EnumMap<>(DType.class);
    private final List<Object[]> argumentLists = new ArrayList<>();

    /** The most helpers that a launch of a commit asks for. */
    private int commitHelpers;

    /** The launch that each step of the coming commit has reserved for. */
    private final IdentityHashMap<BoundStep, Launch> reserved = new IdentityHashMap<>();

    private boolean committing;
    private boolean hasRun;

    // The current launch. Offering the job publishes these to the pool's threads.
    private @Nullable Launch launch;
    private Object[] buffers = NO_BUFFERS;
    private long tasks;
    private int shares;

    public CpuLane(int threads) {
        this.seats = Stream.generate(Seat::new).limit(threads).toList();
        this.nextTasks = new AtomicLongArray((threads + 1) * COUNTER_PITCH);
    }

    @Override
    public Object allocate(Memory memory, DType dtype, long count) {
        // Masks and indices are seldom read in whole vectors, and a few small ones would keep a slab of their type
        // alive.
        return dtype == DType.BOOL || dtype == DType.I64 ? Span.unaligned(dtype, count) : Span.allocate(dtype, count);
    }

    @Override
    public void upload(Object array, Object buffer) {
        System.arraycopy(array, 0, Span.arrayOf(buffer), Span.startOf(buffer), Array.getLength(array));
    }

    @Override
    public void download(Object buffer, Object array) {
        System.arraycopy(Span.arrayOf(buffer), Span.startOf(buffer), array, 0, Array.getLength(array));
    }

    @Override
    public void copy(Object source, long from, Object target, long to, DType dtype, long count) {
        System.arraycopy(
                Span.arrayOf(source),
                Span.startOf(source) + (int) from,
                Span.arrayOf(target),
                Span.startOf(target) + (int) to,
                (int) count);
    }

    @Override
    public Window newWindow() {
        return new MovingSpan();
    }

    @Override
    public void expectUnchanged(Object[] steady) {
        for (int number = 0; number < seats.size(); number++) {
            seats.get(number).expectUnchanged(steady);
        }
    }

    @Override
    public void beginCommit() {
        ThreadPool.start(commitHelpers);
        committing = true;
    }

    @Override
    public void endCommit() {
        committing = false;
        if (!reserved.isEmpty()) {
            reserved.clear();
        }
    }

    @Override
    public void finish() {
        hasRun = true;
    }

    /** Tells whether the lane is still on its first run, whose times are mostly those of loading and linking code. */
    public boolean isCold() {
        return !hasRun;
    }

    /** Returns the launch that a step must keep to, if a commit is in progress: any other might allocate. */
    public @Nullable Launch reservedFor(BoundStep step) {
        return committing ? reserved.get(step) : null;
    }

    /** Returns an array of at least this length that stays the caller's until the next call with its number and type. */
    Object temporary(int number, DType type, long length) {
        List<Object> arrays = temporaries.computeIfAbsent(type, any -> new ArrayList<>());
        while (arrays.size() <= number) {
            arrays.add(HostMemory.INSTANCE.allocate(type, 0));
        }
        if (Array.getLength(arrays.get(number)) < length) {
            arrays.set(number, HostMemory.INSTANCE.allocate(type, length));
        }
        return arrays.get(number);
    }

    /** Returns an array of this length to pass buffers in. The caller clears it after use. */
    Object[] argumentList(int length) {
        while (argumentLists.size() <= length) {
            argumentLists.add(new Object[argumentLists.size()]);
        }
        return argumentLists.get(length);
    }

    /** Readies every seat that may take part in a launch, whichever thread comes to sit in it. */
    public void reserve(BoundStep step, Launch future, int bufferCount) {
        reserved.put(step, future);
        int helpers = helpersFor(future);
        for (int number = 0; number <= helpers; number++) {
            Seat seat = seats.get(number);
            future.enter(seat, argumentList(bufferCount)).unbind();
            future.reserve(seat);
        }
        if (helpers > commitHelpers) {
            // The JVM allocates as it links the code that shares a launch, so that runs once with nothing to do.
            tasks = 0;
            share(future, NO_BUFFERS, helpers);
            nextTasks.getAndIncrement(counter(0));
            commitHelpers = helpers;
        }
    }

    private static int helpersFor(Launch launch) {
        return (int) Math.max(0, Math.min(launch.threads, launch.tasks()) - 1);
    }

    public void run(Launch next, Object[] nextBuffers) {
        tasks = next.tasks();
        int helpers = helpersFor(next);
        if (helpers > 0) {
            share(next, nextBuffers, helpers);
            return;
        }
        Seat seat = seats.get(0);
        Worker worker = next.enter(seat, nextBuffers);
        try {
            for (long task = 0; task < tasks; task++) {
                next.runTask(worker, seat, task);
            }
        } finally {
            worker.unbind();
        }
    }

    private void share(Launch next, Object[] nextBuffers, int helpers) {
        if (!committing) {
            ThreadPool.start(helpers);
        }
        launch = next;
        buffers = nextBuffers;
        shares = helpers + 1;
        for (int share = 0; share < shares; share++) {
            nextTasks.lazySet(counter(share), firstTask(share));
        }
        try {
            ThreadPool.share(job, helpers);
        } finally {
            // Some of the buffers are the caller's.
            buffers = NO_BUFFERS;
        }
    }

    /**
     * Runs the seat's own share of the tasks, and then helps with the others. A thread thus tends to get the same part of
     * every kernel in every run, which is the part that its cache holds.
     */
    private void takeTasks(int seatNumber) {
        Launch current = Objects.requireNonNull(launch);
        Seat seat = seats.get(seatNumber);
        Worker worker = current.enter(seat, buffers);
        try {
            takeShares(current, worker, seat, seatNumber);
        } finally {
            worker.unbind();
        }
    }

    private void takeShares(Launch current, Worker worker, Seat seat, int seatNumber) {
        for (int i = 0; i < shares; i++) {
            int share = (seatNumber + i) % shares;
            long end = firstTask(share + 1);
            while (nextTasks.get(counter(share)) < end) {
                long task = nextTasks.getAndIncrement(counter(share));
                if (task < end) {
                    current.runTask(worker, seat, task);
                }
            }
        }
    }

    private long firstTask(int share) {
        return Multiples.ceilDiv(tasks * share, shares);
    }

    private static int counter(int share) {
        return (share + 1) * COUNTER_PITCH;
    }
}
