package dev.weft.onnx.internal.lower;

/** Gives a model's random operators their streams of the program's generator. */
public final class RandomStreams {
    /** The streams below this are for operators with a seed. */
    private static final int FIRST_FRESH = 65_521;

    private int next = FIRST_FRESH;

    /** Operators with one seed draw the same numbers. */
    public static int seeded(double seed) {
        return Math.floorMod(Double.hashCode(seed), FIRST_FRESH);
    }

    public int fresh() {
        return next++;
    }
}
