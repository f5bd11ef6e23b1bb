package dev.weft.text.internal.sentence;

/** A module that follows the pooling, and maps each text's vector to another. */
public interface VectorStep extends AutoCloseable {
    /** Maps the vectors of a batch, and may write over them. */
    float[][] apply(float[][] vectors);

    @Override
    default void close() {}

    /** Scales vectors to length one, in place. One of zeros stays as it is. */
    static float[][] normalise(float[][] vectors) {
        for (float[] vector : vectors) {
            double squares = 0;
            for (float value : vector) {
                squares += (double) value * value;
            }
            float length = (float) Math.max(Math.sqrt(squares), 1e-12);
            for (int i = 0; i < vector.length; i++) {
                vector[i] /= length;
            }
        }
        return vectors;
    }
}
