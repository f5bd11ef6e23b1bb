package dev.weft.onnx.internal.check;

import dev.weft.array.NdArray;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;

/** NumPy's {@code allclose}, where NaN matches NaN. Types, shapes, integers and booleans must match exactly. */
public record Tolerance(double relative, double absolute) {
    /** Describes how the arrays differ, if they do. */
    public Optional<String> difference(NdArray actual, NdArray expected) {
        if (actual.dtype() != expected.dtype() || !Arrays.equals(actual.shape(), expected.shape())) {
            return Optional.of("is " + actual + ", expected " + expected);
        }
        if (!expected.dtype().realType().isFloat()) {
            int at = Arrays.mismatch(actual.toLongArray(), expected.toLongArray());
            return at < 0 ? Optional.empty() : Optional.of(describe(at, actual.getLong(at), expected.getLong(at)));
        }
        double[] got = actual.toDoubleArray();
        double[] wanted = expected.toDoubleArray();
        return IntStream.range(0, got.length)
                .filter(i -> !isClose(got[i], wanted[i]))
                .mapToObj(i -> describe(i, got[i], wanted[i]))
                .findFirst();
    }

    private boolean isClose(double actual, double expected) {
        if (!Double.isFinite(expected)) {
            return Double.compare(actual, expected) == 0;
        }
        return Math.abs(actual - expected) <= absolute + relative * Math.abs(expected);
    }

    private static String describe(int position, Number actual, Number expected) {
        return "has " + actual + " at position " + position + ", expected " + expected;
    }
}
