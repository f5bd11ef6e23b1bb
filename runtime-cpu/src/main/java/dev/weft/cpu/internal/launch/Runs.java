package dev.weft.cpu.internal.launch;

/**
 * Says that a buffer holds a left operand in plain pieces of so many rows and so much depth. Within a piece the rows are
 * {@code pitch} apart and the depth is contiguous.
 */
public record Runs(int pitch, long rows, long depth) {}
