package dev.weft.cpu.internal.launch;

/**
 * Says that a buffer holds an operand in plain pieces of so many lines of so many elements. Within a piece the lines are
 * {@code pitch} apart and each is contiguous.
 */
public record Runs(int pitch, long lines, long length) {}
