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
    SCATTER;

    /** Tells whether each element of the result is an element of the only operand, chosen by position alone. */
    public boolean isPureView() {
        return this == RESHAPE || this == PERMUTE || this == EXPAND || this == SLICE || this == WINDOW;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
