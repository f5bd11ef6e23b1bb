package dev.weft.cpu.internal.product;

/** Multiplies one row by lines of a matrix where they lie, for rows too few to repay packing it. */
public interface LineAdder {
    /** The lines that are taken at once. */
    int LINES = 8;

    /** Adds to the sums each of so many lines times its factor, in order. */
    void add(
            Object factors,
            int factorsAt,
            Object lines,
            int linesAt,
            Object sums,
            int sumsAt,
            int pitch,
            int count,
            int length);
}
