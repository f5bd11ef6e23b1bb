package dev.weft.cpu.internal.hotspot;

import java.lang.ref.WeakReference;
import java.util.concurrent.TimeUnit;

/**
 * One program's account of the time that a piece of generated code would have saved it. Threads update it without locks, as a
 * lost addition only delays a promotion.
 */
public final class Candidate {
    /** Generates the code, and prepares its trial. */
    public interface Examiner {
        Trial prepare();
    }

    /** What generating a kernel and compiling it cost, roughly. Code that has lost this much time has paid for itself. */
    static final long COST_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** Code that loses this share of the time that passes will have paid for itself within a minute. */
    private static final double NOTABLE_SHARE = 0.002;

    /** Less than this may be one pause of the collector. */
    private static final long NOTABLE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    final TieredCode<?> code;
    private final Ledger ledger;
    long lostNanos;

    /** What the code must lose, beyond the usual, since it could not be tried. */
    private long penaltyNanos;

    /** Weak, so that a waiting candidate keeps no program alive. */
    volatile WeakReference<Examiner> examiner = new WeakReference<>(null);

    Candidate(TieredCode<?> code, Ledger ledger) {
        this.code = code;
        this.ledger = ledger;
    }

    public boolean isDecided() {
        return code.isDecided();
    }

    public void charge(long nanos) {
        lostNanos += nanos;
    }

    /** Tells whether the code should be generated, and has not been asked for yet. */
    public boolean isDue(long now) {
        return ledger.isImpatient(now) && wouldPay(now);
    }

    boolean wouldPay(long now) {
        double notable = Math.max((double) NOTABLE_NANOS, NOTABLE_SHARE * (double) ledger.age(now));
        return code.state == TieredCode.State.UNWANTED
                && lostNanos >= penaltyNanos
                && (lostNanos >= COST_NANOS || (double) lostNanos >= notable);
    }

    /** Returns code that could not be tried to where it began. Each time it must lose twice as much before the next attempt. */
    void putOff() {
        penaltyNanos = 2 * Math.max(lostNanos, COST_NANOS);
        code.state = TieredCode.State.UNWANTED;
    }

    /** Asks for the code's promotion. The caller must keep the examiner for as long as it still wants that. */
    public void nominate(Examiner by) {
        examiner = new WeakReference<>(by);
        Promoter.submit(this);
    }
}
