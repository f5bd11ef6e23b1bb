package dev.weft.optim;

/** What becomes of a step whose gradients hold a NaN or an infinity, or are so large that their squares overflow. */
public enum NonFinite {
    /** The run throws, names a parameter, and changes no state. This is the default. */
    FAIL,
    /** The run leaves the parameters and their moments as they were, and adds one to {@link Optimizer#skippedSteps()}. */
    SKIP,
    /** Nothing is checked, and the parameters take whatever comes, as in PyTorch. */
    APPLY
}
