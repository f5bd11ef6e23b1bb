package dev.weft.nn;

/** What a graph is for. Dropout and batch normalisation record different operations for each. */
public enum Mode {
    TRAINING,
    EVALUATION
}
