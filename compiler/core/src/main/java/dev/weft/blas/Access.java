package dev.weft.blas;

/** What a routine does with an array. */
enum Access {
    READ,
    /** Replaces the contents, whatever they were. */
    WRITE,
    UPDATE
}
