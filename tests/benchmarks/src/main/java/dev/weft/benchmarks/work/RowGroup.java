package dev.weft.benchmarks.work;

import java.util.Locale;

/** Rows that are selected together. */
public enum RowGroup {
    FUSED,
    /** The fused rows at ten times their size. */
    LARGE,
    SCAN,
    GEMM,
    ATTENTION,
    MINILM,
    /** From texts to their vectors. */
    TEXT,
    /** Exported f32 models. */
    ZOO,
    /** The f16 and int8 forms of models. */
    NARROW,
    /** Loops, branches, sorting, and sizes that depend on data. */
    CONTROL,
    /** Decision trees, beside the libraries that trained them. */
    FOREST,
    CALL,
    TRAINING,
    /** Steps of pretrained models, with their peak memory. */
    FINE_TUNING,
    /** A model from the start of the JVM to its full speed. */
    START,
    /** A model's full speed in a JVM without the vector module. */
    NO_FLAG,
    /** Graphs that are hard to compile. */
    GRAPHS,
    /** A forest from the start of the JVM to its first result. */
    FOREST_START,
    /** Quantised language models, beside llama.cpp. */
    LANGUAGE;

    /** Returns the name on the command line. */
    public String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Tells whether each measurement is a new process, and not a turn of a warm one. */
    public boolean isCold() {
        return this == START || this == NO_FLAG || this == GRAPHS || this == FOREST_START || this == LANGUAGE;
    }

    public boolean isOfForests() {
        return this == FOREST || this == FOREST_START;
    }

    /** Tells whether a row's problem may be a {@link FileProblem}. */
    public boolean isImported() {
        return (isCold() && this != LANGUAGE) || this == MINILM || this == ZOO || this == NARROW || this == CONTROL;
    }
}
