package dev.weft.internal.schedule;

/** Why a node was stored by a kernel of its own rather than fused into its users. */
public enum Refusal {
    SHARED("several kernels or positions need it, and it is too costly to repeat"),
    REPEATED("its user reads each element many times, and it is too costly to repeat"),
    EPILOGUE("its user reads each element many times, so it is computed once, with its operand"),
    CONSTANT("it depends on constants alone, so it is computed once"),
    KERNEL_FULL("its user's kernel has reached the size limit"),
    INDEX_TOO_COMPLEX("the views above it would make its index too costly"),
    LOOPS_DIFFER("its loops do not line up with those of its user"),
    SHAPE_TAKEN("its user's kernel is already built around another operation"),
    WRITES_IN_PARTS("it is written piece by piece");

    private final String reason;

    Refusal(String reason) {
        this.reason = reason;
    }

    /** Returns the reason as a phrase for people. */
    public String reason() {
        return reason;
    }
}
