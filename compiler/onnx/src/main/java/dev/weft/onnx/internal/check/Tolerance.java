package dev.weft.onnx.internal.check;

import dev.weft.array.NdArray;
import dev.weft.internal.io.Text;
import dev.weft.internal.io.csv.TableWriter;
import java.util.Arrays;
import java.util.Optional;

/** NumPy's {@code allclose}, where NaN matches NaN. Types, shapes, integers, booleans and text must match exactly. */
public record Tolerance(double relative, double absolute) {
    /** Describes how the arrays differ, if they do: in how many elements, and where the most. */
    public Optional<String> difference(NdArray actual, NdArray expected) {
        if (actual.isText() || expected.isText()) {
            return textDifference(actual, expected);
        }
        if (actual.dtype() != expected.dtype() || !Arrays.equals(actual.shape(), expected.shape())) {
            return Optional.of("is " + actual.describe() + ", expected " + expected.describe());
        }
        NdArray got = parts(actual);
        NdArray wanted = parts(expected);
        int partsEach = expected.dtype().isComplex() ? 2 : 1;
        long mismatches = 0;
        long worst = 0;
        double largest = 0;
        for (long element = 0; element < expected.size(); element++) {
            double error = 0;
            for (long part = element * partsEach; part < (element + 1) * partsEach; part++) {
                error = Math.max(error, error(got, wanted, part));
            }
            mismatches += error > 0 ? 1 : 0;
            if (error > largest) {
                largest = error;
                worst = element;
            }
        }
        if (mismatches == 0) {
            return Optional.empty();
        }
        return Optional.of("has " + mismatches + (mismatches == 1 ? " mismatch" : " mismatches") + " in "
                + expected.size() + " values; the largest, " + (float) largest + ", is at "
                + Text.index(expected, worst) + ": "
                + format(got, worst, partsEach) + ", expected " + format(wanted, worst, partsEach));
    }

    private static Optional<String> textDifference(NdArray actual, NdArray expected) {
        if (actual.isText() != expected.isText() || !Arrays.equals(actual.shape(), expected.shape())) {
            return Optional.of("is " + actual.describe() + ", expected " + expected.describe());
        }
        String[] got = actual.toStringArray();
        String[] wanted = expected.toStringArray();
        int first = Arrays.mismatch(got, wanted);
        return first < 0
                ? Optional.empty()
                : Optional.of("first differs at " + Text.index(expected, first) + ": " + Text.quote(got[first])
                        + ", expected " + Text.quote(wanted[first]));
    }

    /** Returns the distance between two real values, or 0 if they agree. A wrong NaN is infinitely far. */
    private double error(NdArray got, NdArray wanted, long position) {
        double actual = got.getDouble(position);
        double expected = wanted.getDouble(position);
        double distance = Math.abs(actual - expected);
        if (!wanted.dtype().isFloat()) {
            // Large integers that differ may round to one double.
            return got.getLong(position) == wanted.getLong(position) ? 0 : Math.max(1, distance);
        }
        if (!Double.isFinite(actual) || !Double.isFinite(expected)) {
            return Double.compare(actual, expected) == 0 ? 0 : Double.POSITIVE_INFINITY;
        }
        return distance <= absolute + relative * Math.abs(expected) ? 0 : distance;
    }

    private static NdArray parts(NdArray array) {
        return array.dtype().isComplex() ? NdArray.of(array.dtype().realType(), array.data(), 2 * array.size()) : array;
    }

    private static String format(NdArray parts, long element, int partsEach) {
        String first = TableWriter.format(parts, element * partsEach);
        return partsEach == 1 ? first : "(" + first + ", " + TableWriter.format(parts, element * partsEach + 1) + ")";
    }
}
