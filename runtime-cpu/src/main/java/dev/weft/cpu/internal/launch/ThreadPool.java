package dev.weft.cpu.internal.launch;

import dev.weft.internal.concurrent.Daemon;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The daemon threads that all programs share. A caller offers its job to idle ones and works on it itself, so it never
 * waits for a thread to become free or to wake up. A thread starts when it is first wanted, and ends when idle.
 */
public final class ThreadPool {
    /** Long enough to bridge the gap between two kernels, where waking a parked thread would cost more. */
    private static final long SPIN_NANOS = TimeUnit.MICROSECONDS.toNanos(300);

    /** A thread that lived on would keep Weft's classes, and so an undeployed application's, in memory. */
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** After this a helper offers its core to the JIT or to the caller, and so takes part only where a core is to spare. */
    private static final long UNYIELDING_NANOS = TimeUnit.MICROSECONDS.toNanos(10);

    /** A helper that takes longer may have lost its core. The caller then naps, so that the system moves the helper to this one. */
    private static final long PATIENT_NANOS = TimeUnit.MICROSECONDS.toNanos(150);

    private static final long NAP_NANOS = TimeUnit.MICROSECONDS.toNanos(50);

    /** In a helper's mailbox while it works. */
    private static final Job TAKEN = new Job(seat -> {});

    /** In a helper's mailbox while it has no thread. */
    private static final Job VACANT = new Job(seat -> {});

    private static final AtomicLong SHARED_JOBS = new AtomicLong();
    private static volatile Helper[] helpers = {};

    /** Work that any number of threads can join, each in a seat of its own. Seat 0 is the caller's. It is reusable. */
    static final class Job {
        private final IntConsumer work;
        private final AtomicInteger seats = new AtomicInteger();
        private final AtomicInteger unfinished = new AtomicInteger();
        private volatile @Nullable Throwable failure;

        Job(IntConsumer work) {
            this.work = work;
        }

        private void join(int seat) {
            try {
                work.accept(seat);
            } catch (RuntimeException | Error e) {
                failure = e;
            }
        }
    }

    private ThreadPool() {}

    /** Returns how many launches have been offered to the pool. */
    public static long sharedJobs() {
        return SHARED_JOBS.get();
    }

    /** Applies a function to every item, on this thread and as many others as make {@code threads}. */
    public static <T, R> List<R> map(List<T> items, int threads, Function<T, R> function) {
        AtomicReferenceArray<R> results = new AtomicReferenceArray<>(items.size());
        AtomicInteger next = new AtomicInteger();
        Job job = new Job(seat -> {
            for (int i = next.getAndIncrement(); i < items.size(); i = next.getAndIncrement()) {
                results.set(i, function.apply(items.get(i)));
            }
        });
        int wanted = Math.min(threads, items.size()) - 1;
        start(wanted);
        runTogether(job, wanted);
        return IntStream.range(0, items.size()).mapToObj(results::get).toList();
    }

    /** Sees to it that so many threads are alive, as far as the JVM can start them. */
    static void start(int wanted) {
        Helper[] pool = helpers.length >= wanted ? helpers : grow(wanted);
        for (int i = 0; i < wanted; i++) {
            pool[i].start();
        }
    }

    /**
     * Runs the job on this thread and at most that many of those that are alive, and throws what any of them threw. It
     * allocates nothing.
     */
    static void share(Job job, int wanted) {
        SHARED_JOBS.incrementAndGet();
        runTogether(job, wanted);
    }

    private static void runTogether(Job job, int wanted) {
        Helper[] pool = helpers;
        job.seats.set(0);
        job.failure = null;
        int offered = 0;
        for (int i = 0; i < pool.length && offered < wanted; i++) {
            offered += pool[i].offer(job) ? 1 : 0;
        }
        job.join(0);
        for (Helper helper : pool) {
            helper.withdraw(job);
        }
        awaitHelpers(job);
        Throwable failure = job.failure;
        if (failure instanceof Error error) {
            throw error;
        } else if (failure != null) {
            throw (RuntimeException) failure;
        }
    }

    private static void awaitHelpers(Job job) {
        long since = job.unfinished.get() > 0 ? System.nanoTime() : 0;
        while (job.unfinished.get() > 0) {
            if (System.nanoTime() - since < PATIENT_NANOS) {
                Thread.onSpinWait();
            } else {
                LockSupport.parkNanos(NAP_NANOS);
            }
        }
    }

    private static synchronized Helper[] grow(int size) {
        Helper[] grown = Arrays.copyOf(helpers, Math.max(size, helpers.length));
        for (int i = helpers.length; i < grown.length; i++) {
            grown[i] = new Helper("weft-worker-" + (i + 1));
        }
        helpers = grown;
        return grown;
    }

    /** A place in the pool, which one thread after another fills. */
    private static final class Helper implements Runnable {
        private final String name;
        private final AtomicReference<@Nullable Job> mailbox = new AtomicReference<>(VACANT);
        private volatile @Nullable Thread parked;

        Helper(String name) {
            this.name = name;
            // The first use of a class allocates, and the first to wait or to wake may be a commit.
            LockSupport.unpark(parked);
        }

        void start() {
            if (mailbox.get() == VACANT && mailbox.compareAndSet(VACANT, null)) {
                try {
                    Daemon.start(name, this);
                } catch (OutOfMemoryError e) {
                    // Callers do the work themselves. One that has offered a job meanwhile withdraws it.
                    while (!mailbox.compareAndSet(null, VACANT)) {
                        LockSupport.parkNanos(NAP_NANOS);
                    }
                }
            }
        }

        boolean offer(Job job) {
            job.unfinished.incrementAndGet();
            if (!mailbox.compareAndSet(null, job)) {
                job.unfinished.decrementAndGet();
                return false;
            }
            LockSupport.unpark(parked);
            return true;
        }

        void withdraw(Job job) {
            if (mailbox.compareAndSet(job, null)) {
                job.unfinished.decrementAndGet();
            }
        }

        @Override
        public void run() {
            while (awaitOffer() || !mailbox.compareAndSet(null, VACANT)) {
                takeOffer();
            }
        }

        /** A method of its own, so that no reference to a finished job stays on the stack of an idle thread. */
        private void takeOffer() {
            Job job = mailbox.get();
            if (job != null && mailbox.compareAndSet(job, TAKEN)) {
                job.join(job.seats.incrementAndGet());
                mailbox.set(null);
                job.unfinished.decrementAndGet();
            }
        }

        /** Tells whether the thread is still wanted. */
        @SuppressWarnings("ThreadPriorityCheck")
        private boolean awaitOffer() {
            long idleSince = System.nanoTime();
            for (long idle = 0; mailbox.get() == null && idle < SPIN_NANOS; idle = System.nanoTime() - idleSince) {
                if (idle < UNYIELDING_NANOS) {
                    Thread.onSpinWait();
                } else {
                    Thread.yield();
                }
            }
            parked = Thread.currentThread();
            if (mailbox.get() == null) {
                // An interrupt that someone sent would keep this thread from ever parking again.
                Thread.interrupted();
                LockSupport.parkNanos(IDLE_NANOS);
            }
            parked = null;
            return System.nanoTime() - idleSince < IDLE_NANOS;
        }
    }
}
