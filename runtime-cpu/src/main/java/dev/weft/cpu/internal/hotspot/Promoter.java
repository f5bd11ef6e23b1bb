package dev.weft.cpu.internal.hotspot;

import dev.weft.cpu.internal.hotspot.TieredCode.State;
import dev.weft.error.InsufficientMemoryException;
import dev.weft.internal.concurrent.Daemon;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Generates and practises code in the background, that which has lost the most time first. It has one thread, which rests after
 * each step and ends when nothing is left to do. No launch ever waits for it.
 */
public final class Promoter {

    /** Generating a class takes long on the clock when the cores are busy, and resting as long again would only delay the gain. */
    private static final long LONGEST_REST_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final String THREAD_NAME = "weft-promoter";
    private static final List<Candidate> WAITING = new ArrayList<>();

    private static boolean running;

    private static volatile boolean started;

    private final List<Practice> practices = new ArrayList<>();

    private Promoter() {}

    static boolean isCurrentThread() {
        return Thread.currentThread().getName().equals(THREAD_NAME);
    }

    static boolean hasStarted() {
        return started;
    }

    static synchronized void submit(Candidate candidate) {
        if (candidate.code.state != State.UNWANTED) {
            return;
        }
        try {
            if (!running) {
                Daemon.start(THREAD_NAME, new Promoter()::run);
                running = true;
                started = true;
            }
            WAITING.add(candidate);
        } catch (OutOfMemoryError e) {
            // There is no thread to be had, and the caller's run does not need one.
            candidate.putOff();
            return;
        }
        candidate.code.state = State.WANTED;
    }

    private static synchronized @Nullable Candidate takeHottest(boolean stopIfNone) {
        Candidate hottest = null;
        for (int i = 0; i < WAITING.size(); i++) {
            hottest = hottest == null || WAITING.get(i).lostNanos > hottest.lostNanos ? WAITING.get(i) : hottest;
        }
        WAITING.remove(hottest);
        running = hottest != null || !stopIfNone;
        return hottest;
    }

    private void run() {
        boolean finished = false;
        try {
            work();
            finished = true;
        } finally {

            if (!finished) {
                giveUp();
            }
        }
    }

    /** Leaves all that is unfinished to be asked for again, by which time there may be room for another thread. */
    private void giveUp() {
        synchronized (Promoter.class) {
            for (int i = 0; i < practices.size(); i++) {
                practices.get(i).candidate.putOff();
            }
            for (int i = 0; i < WAITING.size(); i++) {
                WAITING.get(i).putOff();
            }
            WAITING.clear();
            running = false;
        }
    }

    private void work() {
        while (true) {
            long start = System.nanoTime();
            Candidate next = hasRoom() ? takeHottest(practices.isEmpty()) : null;
            if (next == null && practices.isEmpty()) {
                return;
            }

            if (next != null) {
                advance(next, null);
            }
            for (Practice due : dueNow()) {
                advance(due.candidate, due);
            }
            long now = System.nanoTime();
            long rest = Math.min(now - start, LONGEST_REST_NANOS);
            LockSupport.parkNanos(next != null ? rest : Math.max(rest, untilNextIsDue(now)));
        }
    }

    /**
     * Tells whether to generate more code. While they run, the emitters and Janino fill C2's queue with their own methods, and those
     * leave it again soon after they stop. So code is generated in one go, except that it holds up nothing which is worth more.
     */
    private boolean hasRoom() {
        long waiting = lostByAllThatWait();
        for (int i = 0; i < practices.size(); i++) {
            if (practices.get(i).awaitsCompiler() && practices.get(i).candidate.lostNanos > waiting) {
                return false;
            }
        }
        return true;
    }

    private static synchronized long lostByAllThatWait() {
        long lost = 0;
        for (int i = 0; i < WAITING.size(); i++) {
            lost += WAITING.get(i).lostNanos;
        }
        return lost;
    }

    private List<Practice> dueNow() {
        long now = System.nanoTime();
        return practices.stream().filter(practice -> practice.dueAt - now <= 0).toList();
    }

    private long untilNextIsDue(long now) {
        return practices.stream()
                .mapToLong(practice -> practice.dueAt - now)
                .min()
                .orElse(0);
    }

    /** Takes a step of a candidate's practice, or without one begins it. Whatever fails, the plain code goes on. */
    private void advance(Candidate candidate, @Nullable Practice practice) {
        State state = State.REJECTED;
        try {
            state = practice == null ? begin(candidate) : step(practice);
        } catch (OutOfMemoryError | InsufficientMemoryException e) {
            state = State.UNWANTED;
        } catch (RuntimeException | Error e) {
            System.getLogger("dev.weft")
                    .log(Level.WARNING, "A kernel stays interpreted, as its generated code failed.", e);
        } finally {
            if (state != State.WANTED) {
                practices.remove(practice);
                candidate.code.state = state;
            }
            if (state == State.UNWANTED) {
                candidate.putOff();
            }
        }
    }

    private State begin(Candidate candidate) {
        Candidate.Examiner examiner = candidate.examiner.get();
        if (examiner == null) {
            return State.UNWANTED;
        }
        practices.add(new Practice(candidate, examiner.prepare()));
        return State.WANTED;
    }

    private State step(Practice practice) {
        return switch (practice.step()) {
            case UNDECIDED -> State.WANTED;
            case WON -> State.PROMOTED;
            case LOST -> State.REJECTED;
            case SPOILED -> {
                practices.remove(practice);
                practice.candidate.code.discard();
                yield begin(practice.candidate);
            }
            case ABANDONED -> State.UNWANTED;
        };
    }
}
