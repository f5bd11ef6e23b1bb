package dev.weft.conformance.bounds;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.reference.FloatFunctions;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Bounds of functions of floats. Arithmetic is correctly rounded, and an elementary function is within 4 ulp. */
final class MapBounds {
    private static final int ALLOWED_ULPS = 4;

    /** The error of the reference's own f64 functions, which matters only for f64 results. */
    private static final int REFERENCE_ULPS = 1;

    private static final Set<Fn> WITHIN_ONE = EnumSet.of(Fn.SIN, Fn.COS, Fn.TANH, Fn.ERF, Fn.SIGMOID);

    private MapBounds() {}

    /** Takes, besides the operands, the reference's result where they are exact. */
    static Bounds of(Fn fn, List<Bounds> operands, Bounds whereExact) {
        DType type = operands.get(0).dtype();
        long[] shape = whereExact.low().shape();
        Interval[] left = operands.get(0).intervals();
        Interval[] right = fn.arity() == 1 ? left : operands.get(1).intervals();
        if (whereExact.dtype() == DType.BOOL) {
            return compare(fn, left, right, whereExact);
        }
        if (fn == Fn.FLOOR_DIV || fn == Fn.MOD || fn == Fn.FMOD) {
            return whereExact;
        }
        Interval[] result = new Interval[left.length];
        Arrays.setAll(result, i -> apply(fn, type, left[i], fn.arity() == 1 ? Interval.exactly(0.5) : right[i]));
        return Bounds.of(type, result, shape);
    }

    /** The modulus is within 4 ulp. Each part of a quotient is within 8 ulp of the quotient's larger part. */
    static Bounds ofComplex(Fn fn, List<Bounds> operands, Bounds whereExact) {
        Precision precision = Precision.of(whereExact.dtype());
        Interval[] values = whereExact.intervals();
        Interval[] result = values.clone();
        double[] a = operands.get(0).low().toDoubleArray();
        double[] b = operands.get(operands.size() - 1).low().toDoubleArray();
        for (int i = 0; i < values.length; i++) {
            if (fn == Fn.ABS) {
                boolean settled = !values[i].isFinite() || values[i].high() == 0;
                result[i] = settled ? values[i] : widen(precision, values[i].low());
            } else {
                double size = Math.max(values[i].reach(), values[i ^ 1].reach());
                boolean ordinary = isOrdinary(a, i, precision) && isOrdinary(b, i, precision) && Double.isFinite(size);
                result[i] = ordinary
                        ? Interval.around(values[i].low(), 2 * ALLOWED_ULPS * precision.ulp(size))
                        : Interval.UNKNOWN;
            }
        }
        return Bounds.of(whereExact.dtype(), result, whereExact.low().shape());
    }

    /** Tells whether the complex number that holds this part is far from overflow and underflow. */
    private static boolean isOrdinary(double[] parts, int i, Precision precision) {
        double size = Math.max(Math.abs(parts[i]), Math.abs(parts[i ^ 1]));
        return size < precision.largest / 4 && size > precision.smallestNormal / precision.roundoff;
    }

    private static Bounds compare(Fn fn, Interval[] left, Interval[] right, Bounds whereExact) {
        boolean[] lows = whereExact.low().toBooleanArray();
        boolean[] highs = whereExact.high().toBooleanArray();
        for (int i = 0; i < lows.length; i++) {
            boolean below = left[i].high() < right[i].low();
            if (below || left[i].low() > right[i].high()) {
                lows[i] = fn == Fn.NE || (below && fn != Fn.EQ);
                highs[i] = lows[i];
            }
        }
        long[] shape = whereExact.low().shape();
        return new Bounds(NdArray.of(lows, shape), NdArray.of(highs, shape));
    }

    private static Interval apply(Fn fn, DType type, Interval a, Interval b) {
        if (a.isUnknown() || b.isUnknown() || (fn == Fn.POW && !b.isExact() && !(a.low() > 0))) {
            return Interval.UNKNOWN;
        }
        if (!a.isExact() && (fn == Fn.SIN || fn == Fn.COS || fn == Fn.TAN)) {
            return periodic(fn, type, a);
        }
        Interval result = at(fn, type, a.low(), b.low(), a.isExact() && b.isExact());
        if (a.isExact() && b.isExact()) {
            return result;
        }
        for (double x : a.extremePoints()) {
            for (double y : b.extremePoints()) {
                result = result.hull(at(fn, type, x, y, false));
            }
        }
        return result;
    }

    private static Interval periodic(Fn fn, DType type, Interval a) {
        double width = a.high() - a.low();
        if (!(width < 1)) {
            return Interval.UNKNOWN;
        }
        Interval first = at(fn, type, a.low(), 0, false);
        Interval both = first.hull(at(fn, type, a.high(), 0, false));
        if (fn == Fn.TAN) {
            return Math.tan(a.low()) <= Math.tan(a.high()) ? both : Interval.UNKNOWN;
        }
        // With a second derivative of at most 1, the curve strays from its chord by at most this much.
        double sag = width * width / 8;
        return new Interval(both.low() - sag, both.high() + sag);
    }

    private static Interval at(Fn fn, DType type, double x, double y, boolean exactOperands) {
        double value = FloatFunctions.apply(fn, type, x, y);
        if (!fn.isElementary() || Double.isNaN(value)) {
            return Interval.exactly(value);
        }
        boolean landmark = isLandmark(value) && (isEdge(x) || isEdge(y) || (x == 1 && fn != Fn.POW && value == 0));
        if (Double.isInfinite(value) || (exactOperands && landmark)) {
            return Interval.exactly(value);
        }
        Interval widened = widen(Precision.of(type), value);
        return WITHIN_ONE.contains(fn)
                ? new Interval(Math.max(widened.low(), -1), Math.min(widened.high(), 1))
                : widened;
    }

    private static boolean isLandmark(double value) {
        return value == 0 || Math.abs(value) == 1;
    }

    private static boolean isEdge(double value) {
        return value == 0 || !Double.isFinite(value);
    }

    /** Allows the error of an elementary function, but never the wrong sign. */
    private static Interval widen(Precision precision, double value) {
        double error = (ALLOWED_ULPS + (precision == Precision.DOUBLE ? REFERENCE_ULPS : 0)) * precision.ulp(value);
        return Math.copySign(1, value) > 0
                ? new Interval(Math.max(value - error, 0.0), value + error)
                : new Interval(value - error, Math.min(value + error, -0.0));
    }
}
