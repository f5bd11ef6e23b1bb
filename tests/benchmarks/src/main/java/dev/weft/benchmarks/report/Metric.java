package dev.weft.benchmarks.report;

/** What is recorded of a contestant in a row. */
public enum Metric {
    /** The time of a warm call, once for each round. */
    NANOS,
    /** The bytes or operations in a nanosecond that the machine's limit allowed, once for each round. */
    LIMIT_RATE,
    /** From the first contestant's result, as a share of its largest magnitude. */
    DIFFERENCE,
    /** The live heap: inputs, outputs and the program. */
    HELD_BYTES,
    /** The size of the model's file. */
    FILE_BYTES,
    /** By all threads in one warm call, or in the worst later call of a cold process. */
    ALLOCATED_BYTES,
    /** By the calling thread alone, in the worst later call of a cold process. */
    CALLER_ALLOCATED_BYTES,
    /** Over a process's first thirty calls, or its first five steps of fine-tuning. */
    PEAK_RESIDENT_BYTES,
    /** From the start of the process, once for each round. */
    FIRST_RESULT_NANOS,
    /** The part of that time in which the file is read. */
    LOAD_NANOS,
    /** The part from there to the start of the first call. */
    COMPILE_NANOS,
    /** The slowest call after the first. */
    SLOWEST_LATER_NANOS,
    /** From the start of the first call until calls are within 10% of the final speed; infinite if that was not seen. */
    SETTLING_NANOS,
    /** When each call of the chart ended, from the start of the process. */
    CALL_END_NANOS,
    /** How long each of those calls took. */
    CALL_NANOS,
    /** Tokens a second in reading a prompt of 128. */
    SHORT_PREFILL_RATE,
    /** The same for 1,024. */
    LONG_PREFILL_RATE,
    /** Tokens a second in writing after 128. */
    DECODE_RATE,
    /** The same after 2,000. */
    LATE_DECODE_RATE,
    /** The size of a language model's cache when its process ends. */
    CACHE_BYTES
}
