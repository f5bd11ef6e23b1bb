package dev.weft.text;

/** Why a language model stopped writing. */
public enum StopReason {
    /** The model ended its text or its turn, or the value that a schema asked for is whole. */
    FINISHED,
    /** The text reached one of the stop strings, which it does not include. */
    STOP_STRING,
    /** The answer has as many tokens as the options allow. */
    MAX_TOKENS,
    /** The prompt and the answer together fill the model's context. */
    CONTEXT_FULL,
    /** The options' condition came true, or the thread was interrupted, in which case its flag stays set. */
    CANCELLED
}
