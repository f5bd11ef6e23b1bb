package dev.weft.cpu.internal.loops;

/**
 * Makes a few lines of numbers from a few others, element by element. Generated code works in whole vectors, so it may read and
 * write up to 15 elements past the end of each line. Lines may be transformed in place.
 */
public interface LineTransform {
    /**
     * Transforms so many sets of lines.
     *
     * @param sources where each line of a set starts, counted from the set's own position
     * @param at the position of the first set, which the others follow at distances of {@code step}
     * @return whether a result may not be finite, where the transform promises to tell
     */
    boolean apply(
            float[] from,
            int[] sources,
            int at,
            int step,
            float[] to,
            int[] targets,
            int toAt,
            int toStep,
            int length,
            int sets);
}
