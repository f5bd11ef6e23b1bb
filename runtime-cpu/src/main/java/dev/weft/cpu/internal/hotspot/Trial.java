package dev.weft.cpu.internal.hotspot;

import java.util.function.IntConsumer;

/**
 * Brings generated code up to speed on small inputs, and races it against the code that it is to replace. Each exercise gets
 * the number of its round, by which it varies its input so that the JIT sees every branch.
 *
 * @param practice a short call of the generated code. A long one would get its loop a compilation that is never used.
 * @param dose about how many of those make C2 take the code on
 * @param challenger a call of the generated code that is long enough to time
 * @param incumbent the same for the other code
 * @param handicap how many times as much work the incumbent's call does
 */
public record Trial(IntConsumer practice, int dose, IntConsumer challenger, IntConsumer incumbent, double handicap) {

    /** The dose of a {@link #drill}. */
    public static final int DRILLS = 32;

    /** A busy JIT raises its thresholds many times over, and takes first what is called most. */
    private static final int IDLE_CALLS = 1000;

    /**
     * Returns practice that makes little garbage. C2 takes a method for the number of its calls, whatever they do, and
     * needs only a few that work to learn their branches.
     *
     * @param idle a call of each method that returns before its first vector
     */
    public static IntConsumer drill(IntConsumer work, Runnable idle) {
        return round -> {
            work.accept(round);
            for (int call = 0; call < IDLE_CALLS; call++) {
                idle.run();
            }
        };
    }

    /** The test of a {@link JitHints#idleReturn}. C2 would turn one for equality into arithmetic, and lose its odds. */
    public static boolean isIdle(int count) {
        return count <= 0;
    }
}
