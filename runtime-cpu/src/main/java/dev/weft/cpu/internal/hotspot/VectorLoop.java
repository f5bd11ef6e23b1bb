package dev.weft.cpu.internal.hotspot;

/**
 * A generated class whose static method {@code run} is one loop over vectors. A kernel's own class has only scalar code, and calls
 * these. C2 takes up to a second for vector code, and most kernels of a model differ only in their sizes, so they share their loops.
 */
public interface VectorLoop {
    /** Runs the loop on so many zeros of this instance's own. That is a whole number of vectors, or none. */
    void practise(int count);
}
