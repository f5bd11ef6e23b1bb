package dev.weft.cpu.internal.product;

/** Stateless moves to and from the blocks that {@link Blocking} describes. */
public interface Packer {
    /** Deals so many rows out to the panels, which are {@code panelLength} apart. It reads whole panels' worth of each row. */
    void dealRows(
            Object source,
            int columns,
            Object panels,
            int at,
            int panelLength,
            int sourceAt,
            int sourcePitch,
            int rows);

    /** Copies so many lines of one length between two arrays, each of which has its own pitch. */
    void copyLines(
            Object source, int length, Object target, int at, int pitch, int sourceAt, int sourcePitch, int lines);

    /** Like {@link #copyLines}, but adds to the target, where a line may change up to a whole vector. */
    void addLines(
            Object source, int length, Object target, int at, int pitch, int sourceAt, int sourcePitch, int lines);
}
