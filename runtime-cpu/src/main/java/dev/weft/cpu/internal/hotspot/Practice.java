package dev.weft.cpu.internal.hotspot;

import java.lang.ref.SoftReference;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;

/**
 * One piece of generated code on its way through C2. Until it is compiled, vector code is a hundred times slower and allocates
 * every vector, on every JDK. No JVM says when that is over, so this gives the code its dose and then probes it now and then.
 */
final class Practice {
    enum Outcome {
        UNDECIDED,
        WON,
        LOST,
        /** It goes on allocating. JDK 17 does that for good if it compiled the code before it had profiled the Vector API. */
        SPOILED,
        /** The application needed the memory. */
        ABANDONED
    }

    /** The longest that the promoter keeps a core at a stretch. */
    private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private static final long NANOS_BETWEEN_PROBES = TimeUnit.MILLISECONDS.toNanos(20);

    /** A probe ends at this much garbage. C2 drops a method from its queue unless it is still being called. */
    private static final long PROBE_BYTES = 1 << 10;

    /** Code is taken for spoiled after so many probes. Each further attempt gets twice as many, as C2 may only have been busy. */
    private static final int PROBES_OF_A_FIRST_ATTEMPT = 150;

    private static final int MOST_ATTEMPTS = 3;

    /** Code that still allocates after so many probes may never stop, and holds up no other. */
    private static final int PATIENCE = 100;

    private static final int MOST_DEFEATS = 32;
    /** The rounds before it may be edge cases, which say little about speed. */
    private static final int FIRST_HEAT = 2;

    private static final int HEATS = 3;
    private static final int RUNS_IN_A_HEAT = 3;

    /** Timings this close are a draw, which goes to the generated code: its launches have less to set up. */
    private static final double DRAW = 1.02;

    final Candidate candidate;

    /** Soft, so that the trial's buffers give way to any other need for memory. */
    private final SoftReference<Trial> heldTrial;

    private final int dose;
    private int rounds;
    private int probes;
    private int defeats;

    /** When the next step is due. */
    long dueAt = System.nanoTime();

    Practice(Candidate candidate, Trial trial) {
        this.candidate = candidate;
        this.heldTrial = new SoftReference<>(trial);
        this.dose = trial.dose();
    }

    private boolean hasHadItsDose() {
        return rounds >= dose;
    }

    /** Tells whether the code still allocates. After that it only waits to get faster. */
    boolean awaitsCompiler() {
        return defeats == 0 && probes < PATIENCE;
    }

    Outcome step() {
        Trial trial = heldTrial.get();
        if (trial == null) {
            return Outcome.ABANDONED;
        }
        if (!hasHadItsDose()) {
            practise(trial, dose, Long.MAX_VALUE);
            return Outcome.UNDECIDED;
        }
        if (practise(trial, Integer.MAX_VALUE, PROBE_BYTES) == 0) {
            rehearse(trial);
            if (winsRace(trial)) {
                return Outcome.WON;
            }
            defeats++;
        }
        // Scalar code allocates nothing even before C2 has it, so a defeat may only mean that C2 is busy.
        dueAt = System.nanoTime() + NANOS_BETWEEN_PROBES * (1 + defeats);
        int attempt = candidate.code.discards;
        if (++probes - defeats >= PROBES_OF_A_FIRST_ATTEMPT << attempt) {
            return attempt + 1 < MOST_ATTEMPTS ? Outcome.SPOILED : Outcome.LOST;
        }
        return defeats >= MOST_DEFEATS ? Outcome.LOST : Outcome.UNDECIDED;
    }

    /** Practises for a slice of time, up to a round or a number of bytes, and returns the bytes that it allocated. */
    private long practise(Trial trial, int lastRound, long mostBytes) {
        long end = System.nanoTime() + SLICE_NANOS;
        long before = ThreadAllocation.bytes();
        long bytes;
        do {
            trial.practice().accept(rounds++);
            bytes = ThreadAllocation.bytes() - before;
        } while (rounds < lastRound && bytes < mostBytes && System.nanoTime() < end);
        return bytes;
    }

    /** Gives the JIT a slice of time with the scalar code around the vector loops. */
    private void rehearse(Trial trial) {
        long end = System.nanoTime() + SLICE_NANOS;
        do {
            trial.challenger().accept(rounds++);
        } while (System.nanoTime() < end);
    }

    private boolean winsRace(Trial trial) {
        double challenger = 0;
        double incumbent = 0;
        for (int heat = 0; heat < HEATS; heat++) {
            incumbent += (double) bestNanos(trial.incumbent(), FIRST_HEAT + heat);
            challenger += (double) bestNanos(trial.challenger(), FIRST_HEAT + heat);
        }
        long allocated = ThreadAllocation.bytes();
        trial.challenger().accept(rounds);
        return ThreadAllocation.bytes() == allocated && challenger * trial.handicap() <= DRAW * incumbent;
    }

    private static long bestNanos(IntConsumer exercise, int round) {
        long best = Long.MAX_VALUE;
        for (int run = 0; run < RUNS_IN_A_HEAT; run++) {
            long start = System.nanoTime();
            exercise.accept(round);
            best = Math.min(best, System.nanoTime() - start);
        }
        return best;
    }
}
