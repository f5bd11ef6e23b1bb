package dev.weft.cpu.internal.hotspot;

import java.util.IdentityHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Where one program's time goes while some of its code is still plain. */
public final class Ledger {
    /** What the first generated class of a JVM costs, with loading the emitters and Janino and compiling their hot methods. */
    private static final long START_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final IdentityHashMap<TieredCode<?>, Candidate> candidates = new IdentityHashMap<>();
    private final BooleanSupplier generatorStarted;
    private long spentNanos;
    private volatile boolean awaited;

    /** When the first launch that counts began. */
    private long since;

    public Ledger() {
        this(Promoter::hasStarted);
    }

    Ledger(BooleanSupplier generatorStarted) {
        this.generatorStarted = generatorStarted;
    }

    public synchronized Candidate candidate(TieredCode<?> code) {
        Candidate known = candidates.get(code);
        if (known == null) {
            known = new Candidate(code, this);
            candidates.put(code, known);
        }
        return known;
    }

    /** Notes a launch that some generated code could have shortened. */
    public void spend(long start, long nanos) {
        if (spentNanos == 0) {
            since = start;
        }
        spentNanos += nanos;
    }

    /**
     * Tells whether some code is still to win or lose that the program has asked for, or soon will at this rate.
     * Whoever asks is waiting for it, so the program no longer has to earn the generator's start.
     */
    public synchronized boolean awaitsPromotion() {
        awaited = true;
        long now = System.nanoTime();
        return candidates.values().stream()
                .anyMatch(candidate -> candidate.code.isWanted() || (!isImpatient(now) && candidate.wouldPay(now)));
    }

    /** Tells whether the program has run for long enough to ask for any code. */
    boolean isImpatient(long now) {
        return (awaited || generatorStarted.getAsBoolean())
                ? age(now) >= Candidate.COST_NANOS
                : spentNanos >= START_NANOS;
    }

    long age(long now) {
        return now - since;
    }
}
