package dev.weft.internal.graph;

import java.util.Locale;

/**
 * What an {@link Op.Routine} does. A <em>row</em> lies along the last axis. <em>Keys</em> are f32, f64, i32 or i64, in an
 * order where all NaNs are equal and the largest, and -0 equals 0.
 */
public enum RoutineKind {
    /**
     * Sorts each row of keys, keeping equal ones in order. Gives the first {@value #COUNT} of them, and the i64 positions
     * that they had. The flag is {@value #DESCENDING}.
     */
    SORT,

    /**
     * Takes ascending rows of keys, and a row of queries for each. Gives, as i64, the number of keys that lie below each
     * query or, with the flag {@value #AFTER_EQUAL}, not above it.
     */
    SEARCH,

    /** Gives the first {@value #COUNT} i64 positions at which a bool vector is true, and zeros if there are too few. */
    COMPACT,

    /**
     * Takes the real and the imaginary parts of rows, in f32 or f64. Gives those of {@code X[k]}, the sum of
     * {@code x[j] * exp(-2 pi i j k / n)} over j.
     */
    FOURIER,

    /** As {@link #FOURIER} for real rows, of which it gives {@code X[0]} to {@code X[n / 2]}. */
    REAL_FOURIER,

    /**
     * Non-maximum suppression. It takes f32 boxes {@code [images, n, 4]}, each as its low corner and then its high one, and f32
     * scores {@code [images, classes, n]}. Three scalars follow: an i64 limit, an f32 bound on overlap, and an f32 bound
     * on scores, which is NaN if there is none.
     *
     * <p>For each image and class it visits the boxes whose scores are above the bound, in descending order. It keeps each
     * that no kept box intersects by more than the bound's share of their union, until it has the limit or {@value #COUNT}.
     * It gives their i32 numbers as {@code [images, classes, count]}, followed by -1.
     */
    SUPPRESS,

    /**
     * Takes a matrix of f32 or f64 rows with a fixed length, and the constant words of a {@link Forest}. Gives, for each row, the
     * f64 votes in {@value Forest#COLUMNS} columns. Only the CPU has it.
     */
    FOREST;

    public static final String COUNT = "count";
    public static final String DESCENDING = "descending";
    public static final String AFTER_EQUAL = "after_equal";

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
