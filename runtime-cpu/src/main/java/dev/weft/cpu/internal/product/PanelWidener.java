package dev.weft.cpu.internal.product;

/** Turns one panel of a {@link NarrowWeight} into f32. */
public interface PanelWidener {
    /** Widens so many rows of a panel whose first column has its zero and its scale at {@code column}. */
    void widen(Object codes, int from, float[] zeros, float[] scales, int column, float[] panel, int at, int depth);
}
