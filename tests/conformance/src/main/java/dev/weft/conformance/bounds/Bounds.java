package dev.weft.conformance.bounds;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.NdArrays;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * For each element of a tensor, the values that the rules allow.
 *
 * <p>A float, or a part of a complex number, lies between its two ends, with -0 below 0. Equal ends demand that very
 * value, and any NaN stands for NaN. The whole line allows NaN too, and so says nothing. An integer or boolean is either
 * known, with equal ends, or unknown.
 */
public record Bounds(NdArray low, NdArray high) {
    public static Bounds exactly(NdArray value) {
        return new Bounds(value, value);
    }

    /** Returns bounds that allow anything, with the type and shape of the array. */
    static Bounds unknown(NdArray model) {
        return exactly(model).forget(element -> true);
    }

    public DType dtype() {
        return low.dtype();
    }

    public int size() {
        return (int) low.size();
    }

    /** Tells whether every element has one allowed value. */
    public boolean isExact() {
        return low.equals(high);
    }

    /** Returns the number of elements of which something is known. */
    public int countKnown() {
        boolean[] unknown = unknownElements();
        return (int) IntStream.range(0, size()).filter(i -> !unknown[i]).count();
    }

    /** Describes the first element of the array that the bounds do not allow, if there is one. */
    public Optional<String> violation(NdArray actual) {
        if (actual.dtype() != dtype() || !Arrays.equals(actual.shape(), low.shape())) {
            return Optional.of("expected " + low.describe() + " but got " + actual.describe());
        }
        if (isWhole()) {
            return IntStream.range(0, size())
                    .filter(i -> low.getLong(i) == high.getLong(i) && actual.getLong(i) != low.getLong(i))
                    .mapToObj(i -> "element " + i + " of " + actual.describe() + " is " + actual.getLong(i) + ", not "
                            + low.getLong(i))
                    .findFirst();
        }
        Interval[] allowed = intervals();
        double[] values = actual.toDoubleArray();
        return IntStream.range(0, values.length)
                .filter(i -> !allowed[i].allows(values[i]))
                .mapToObj(i -> "value " + i + " of " + actual.describe() + " is " + values[i] + ", not " + allowed[i])
                .findFirst();
    }

    boolean isWhole() {
        return dtype().isInteger() || dtype() == DType.BOOL;
    }

    /** Returns an interval for each float, or for each part of the complex numbers. */
    Interval[] intervals() {
        double[] lows = low.toDoubleArray();
        double[] highs = high.toDoubleArray();
        Interval[] intervals = new Interval[lows.length];
        Arrays.setAll(intervals, i -> new Interval(lows[i], highs[i]));
        return intervals;
    }

    /** Rounds intervals to a type as arithmetic does: a 16-bit float goes through f32. */
    static Bounds of(DType type, Interval[] intervals, long[] shape) {
        double[] lows = new double[intervals.length];
        double[] highs = new double[intervals.length];
        for (int i = 0; i < intervals.length; i++) {
            lows[i] = type.isHalf() ? (double) (float) intervals[i].low() : intervals[i].low();
            highs[i] = type.isHalf() ? (double) (float) intervals[i].high() : intervals[i].high();
        }
        return new Bounds(NdArrays.ofDoubles(type, lows, shape), NdArrays.ofDoubles(type, highs, shape));
    }

    boolean[] inexactElements() {
        return elementsWhere(false);
    }

    boolean[] unknownElements() {
        return elementsWhere(true);
    }

    /** Returns these bounds with nothing known of the chosen elements. */
    Bounds forget(IntPredicate chosen) {
        if (IntStream.range(0, size()).noneMatch(chosen)) {
            return this;
        }
        if (isWhole()) {
            long[] lows = low.toLongArray();
            long[] highs = high.toLongArray();
            IntStream.range(0, size()).filter(chosen).forEach(i -> {
                lows[i] = 0;
                highs[i] = 1;
            });
            return new Bounds(
                    NdArrays.ofLongs(dtype(), lows, low.shape()), NdArrays.ofLongs(dtype(), highs, low.shape()));
        }
        Interval[] intervals = intervals();
        Arrays.setAll(intervals, i -> chosen.test(i / parts()) ? Interval.UNKNOWN : intervals[i]);
        return of(dtype(), intervals, low.shape());
    }

    private boolean[] elementsWhere(boolean whollyUnknown) {
        boolean[] flags = new boolean[size()];
        if (isExact()) {
            return flags;
        }
        if (isWhole()) {
            for (int i = 0; i < flags.length; i++) {
                flags[i] = low.getLong(i) != high.getLong(i);
            }
            return flags;
        }
        Interval[] intervals = intervals();
        for (int i = 0; i < intervals.length; i++) {
            flags[i / parts()] |= whollyUnknown ? intervals[i].isUnknown() : !intervals[i].isExact();
        }
        return flags;
    }

    private int parts() {
        return dtype().isComplex() ? 2 : 1;
    }
}
