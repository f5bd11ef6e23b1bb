package dev.weft.cpu.internal.math;

/**
 * The functions that generated code calls one element at a time. Each is right for every argument.
 *
 * <p>They use {@link Math}, for which HotSpot's interpreter and both its compilers call the same routines, so results
 * do not change as code warms up. {@link StrictMath} would allocate arrays on each call.
 */
public final class ScalarMath {
    private ScalarMath() {}

    public static float sin(float x) {
        return (float) Math.sin(x);
    }

    public static double sin(double x) {
        return Math.sin(x);
    }

    public static float cos(float x) {
        return (float) Math.cos(x);
    }

    public static double cos(double x) {
        return Math.cos(x);
    }

    public static float tan(float x) {
        return (float) Math.tan(x);
    }

    public static double tan(double x) {
        return Math.tan(x);
    }

    public static float pow(float base, float exponent) {
        return (float) pow((double) base, (double) exponent);
    }

    /** As C's {@code pow}, which gives 1 in two cases where Java's gives NaN. */
    public static double pow(double base, double exponent) {
        return base == 1 || (base == -1 && Double.isInfinite(exponent)) ? 1 : Math.pow(base, exponent);
    }
}
