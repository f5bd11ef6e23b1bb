package dev.weft.internal.graph;

import java.util.Locale;

/** The tag of each {@link Op}, so that a {@code switch} over primitives is checked for completeness. */
public enum Kind {
    INPUT,
    CONSTANT,
    STATE,
    SIZE,
    IOTA,
    RANDOM,
    MAP,
    CAST,
    BITCAST,
    STOP_GRADIENT,
    BARRIER,
    RESHAPE,
    PERMUTE,
    EXPAND,
    SLICE,
    PAD,
    WINDOW,
    CONCAT,
    REDUCE,
    SCAN,
    CONTRACT,
    CONVOLVE,
    ATTENTION,
    GATHER,
    SCATTER,
    ROUTINE,
    READ_SIZES,
    IF,
    WHILE,
    RESULT;

    /** Tells whether such a node has no value of its own, only {@linkplain Node#results results}. */
    public boolean hasResults() {
        return this == ROUTINE || isControl();
    }

    /** Tells whether the primitive is a {@link Control}. */
    public boolean isControl() {
        return this == READ_SIZES || this == IF || this == WHILE;
    }

    /** Tells whether each element of the result is an element of the only operand, chosen by position alone. */
    public boolean isPureView() {
        return this == RESHAPE || this == PERMUTE || this == EXPAND || this == SLICE || this == WINDOW;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
