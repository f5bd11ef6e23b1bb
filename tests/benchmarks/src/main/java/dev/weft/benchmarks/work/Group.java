package dev.weft.benchmarks.work;

import java.util.Locale;

/** Rows that are selected together. */
public enum Group {
    FUSED,
    /** The fused rows at ten times their size. */
    LARGE,
    SCAN,
    GEMM,
    ATTENTION,
    MINILM,
    VISION,
    CALL,
    TRAINING,
    COLD;

    /** Returns the name on the command line. */
    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }
}
