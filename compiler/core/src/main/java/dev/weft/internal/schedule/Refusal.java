package dev.weft.internal.schedule;

/** Why a node was stored by a kernel of its own rather than fused into its users. */
public enum Refusal {
    SHARED("several kernels or positions need it, and it is too costly to repeat"),
    REPEATED("its user reads each element many times, and it is too costly to repeat"),
    EPILOGUE("its user reads each element many times, so it is computed once, with its operand"),
    PIECE("it is a piece of a pad or concat, so it is computed with its operand"),
    IN_PLACE("it is computed straight into its place in a concat"),
    CONSTANT("it depends on constants alone, so it is computed once"),
    KERNEL_FULL("its user's kernel has reached the size limit"),
    INDEX_TOO_COMPLEX("the views above it would make its index too costly"),
    LOOPS_DIFFER("its loops do not line up with those of its user"),
    SHAPE_TAKEN("its user's kernel is already built around another operation"),
    WRITES_IN_PARTS("it is written piece by piece"),
    NEEDED_WHOLE("a routine, a branch, a loop or a size needs it in memory");

    private final String reason;

    Refusal(String reason) {
        this.reason = reason;
    }

    /** Returns the reason as a phrase for people. */
    public String reason() {
        return reason;
    }
}
