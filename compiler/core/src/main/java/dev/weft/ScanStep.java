package dev.weft;

/**
 * What one step of a {@linkplain Graph#scan scan} gives, and what the whole scan does.
 *
 * @param carried what the next step starts from; of a whole scan, what the last step left
 * @param output what the step puts out; of a whole scan, the outputs of all steps, stacked along a new first axis
 */
public record ScanStep<C, Y>(C carried, Y output) {}
