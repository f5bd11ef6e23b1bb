package dev.weft.blas;

/** Whether a routine takes a matrix as it is stored or transposed. */
public enum Transpose {
    NO,
    YES
}
