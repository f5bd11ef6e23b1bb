package dev.weft.cpu.internal.launch;

/** Turns a matrix in one array into its transpose in another of the same type. */
public interface Transposer {
    /** Makes each of so many lines of the source, all of one length, a column of the target. */
    void transpose(
            Object source, int sourceAt, int sourcePitch, Object target, int at, int pitch, int lines, int length);
}
