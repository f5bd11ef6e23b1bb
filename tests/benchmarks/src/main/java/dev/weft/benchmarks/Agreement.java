package dev.weft.benchmarks;

/** Compares the results of two contestants. */
final class Agreement {
    private Agreement() {}

    /** Returns the largest difference as a share of the largest magnitude. It is NaN if the two cannot be compared. */
    static double difference(double[] expected, double[] actual) {
        if (expected.length != actual.length) {
            return Double.NaN;
        }
        double difference = 0;
        double magnitude = 0;
        for (int i = 0; i < expected.length; i++) {
            difference = Math.max(difference, Math.abs(expected[i] - actual[i]));
            magnitude = Math.max(magnitude, Math.abs(expected[i]));
        }
        return difference / magnitude;
    }

    /** Throws unless the results agree, and returns their difference. */
    static double require(String contestant, double[] expected, double[] actual, double tolerance) {
        double difference = difference(expected, actual);
        if (!(difference <= tolerance)) {
            throw new RowFailure(contestant + "'s result differs by " + difference + ", beyond " + tolerance);
        }
        return difference;
    }
}
