package dev.weft;

/** How a loss joins the losses of its elements or samples. */
public enum Reduction {
    /** Their mean, with rank 0. */
    MEAN,
    /** Their sum, with rank 0. */
    SUM,
    /** They stay apart. */
    NONE
}
