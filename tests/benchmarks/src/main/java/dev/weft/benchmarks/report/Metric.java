package dev.weft.benchmarks.report;

/** What is recorded of a contestant in a row. */
public enum Metric {
    /** The time of a call, once for each round. */
    NANOS,
    /** The bytes or operations in a nanosecond that the machine's limit allowed, once for each round. */
    LIMIT_RATE,
    /** From the first contestant's result, as a share of its largest magnitude. */
    DIFFERENCE,
    /** The live heap: inputs, outputs and the program. */
    HELD_BYTES,
    /** By all threads in one warm call. */
    ALLOCATED_BYTES,
    PEAK_RESIDENT_BYTES
}
