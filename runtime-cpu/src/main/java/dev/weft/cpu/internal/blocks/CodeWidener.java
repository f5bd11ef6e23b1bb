package dev.weft.cpu.internal.blocks;

/** Dequantises weights whose activations are not rounded, for tiles of floats. */
public interface CodeWidener {
    /**
     * Writes so many blocks of some neighbouring rows, one step of depth after another.
     *
     * @param at the int with the scale of the first row's first block
     * @param lift the shift that brings those rows' half of an int to its top
     * @param rows a whole number of vectors, within one half of a panel
     * @param pitch how far apart the steps of depth are written
     */
    void widenCodes(int[] words, int at, int lift, int rows, float[] panels, int to, int pitch, int count);
}
