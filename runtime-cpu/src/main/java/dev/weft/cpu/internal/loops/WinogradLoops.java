package dev.weft.cpu.internal.loops;

import static dev.weft.cpu.internal.loops.FloatLoops.fma;

/**
 * Winograd's F(4, 3), which gets 4 results of a filter of 3 taps from 6 products. The filter is evaluated as a polynomial at the
 * points 0, ±{@link #NEAR}, ±{@link #FAR} and infinity. The usual points, ±1 and ±2, would give twice the rounding error.
 */
public final class WinogradLoops {
    public static final int TAPS = 3;
    public static final int RESULTS = 4;
    public static final int POINTS = TAPS + RESULTS - 1;

    // These and their powers are exact in f32.
    public static final float NEAR = 0.75f;
    public static final float FAR = 1.5f;
    public static final float NEAR_SQUARED = NEAR * NEAR;
    public static final float FAR_SQUARED = FAR * FAR;

    // Interpolation weighs each point by one over the product of its distances to the other finite ones.
    public static final float ZERO_WEIGHT = 1 / (NEAR_SQUARED * FAR_SQUARED);
    public static final float NEAR_WEIGHT = 1 / (2 * NEAR_SQUARED * (NEAR_SQUARED - FAR_SQUARED));
    public static final float FAR_WEIGHT = 1 / (2 * FAR_SQUARED * (FAR_SQUARED - NEAR_SQUARED));

    private WinogradLoops() {}

    /** Evaluates the first elements of three taps at the four points other than 0 and infinity, where a tap itself is the value. */
    public static void evaluate(float[] first, float[] second, float[] third, float[][] values, int at, int length) {
        float[] near = values[at];
        float[] minusNear = values[at + 1];
        float[] far = values[at + 2];
        float[] minusFar = values[at + 3];
        for (int i = 0; i < length; i++) {
            float odd = second[i];
            float nearEven = fma(third[i], NEAR_SQUARED, first[i]);
            float farEven = fma(third[i], FAR_SQUARED, first[i]);
            near[i] = fma(odd, NEAR, nearEven);
            minusNear[i] = fma(odd, -NEAR, nearEven);
            far[i] = fma(odd, FAR, farEven);
            minusFar[i] = fma(odd, -FAR, farEven);
        }
    }

    /** Turns the first elements of six lines of pixels into their factors at the six points. */
    static void spread(float[][] lines, int length) {
        spreadToEnd(lines[0], lines[2], lines[4], lines[0], length);
        spreadToEnd(lines[1], lines[3], lines[5], lines[5], length);
        spreadToPairs(lines[1], lines[2], lines[3], lines[4], length);
    }

    /** Turns those of six lines of products into four of results, and tells whether any result is not finite. */
    static boolean gather(float[][] lines, int length) {
        weighPair(lines[1], lines[2], NEAR_WEIGHT, NEAR_WEIGHT * NEAR, length);
        weighPair(lines[3], lines[4], FAR_WEIGHT, FAR_WEIGHT * FAR, length);
        combine(lines[0], lines[1], lines[2], lines[3], lines[4], lines[5], length);
        return hasNonFiniteSum(lines[0], lines[1], lines[2], lines[3], lines[4], length);
    }

    private static void spreadToEnd(float[] first, float[] second, float[] third, float[] factors, int length) {
        for (int i = 0; i < length; i++) {
            float middle = second[i];
            factors[i] = fma(fma(first[i], -FAR_SQUARED, middle), -NEAR_SQUARED, fma(middle, -FAR_SQUARED, third[i]));
        }
    }

    private static void spreadToPairs(float[] x1, float[] x2, float[] x3, float[] x4, int length) {
        for (int i = 0; i < length; i++) {
            float nearEven = fma(x2[i], -FAR_SQUARED, x4[i]);
            float nearOdd = fma(x1[i], -FAR_SQUARED, x3[i]);
            float farEven = fma(x2[i], -NEAR_SQUARED, x4[i]);
            float farOdd = fma(x1[i], -NEAR_SQUARED, x3[i]);
            x1[i] = fma(nearOdd, NEAR, nearEven);
            x2[i] = fma(nearOdd, -NEAR, nearEven);
            x3[i] = fma(farOdd, FAR, farEven);
            x4[i] = fma(farOdd, -FAR, farEven);
        }
    }

    /** Replaces the products at two opposite points by their even and their odd part. */
    private static void weighPair(float[] plus, float[] minus, float evenWeight, float oddWeight, int length) {
        for (int i = 0; i < length; i++) {
            float first = plus[i];
            float second = minus[i];
            plus[i] = (first + second) * evenWeight;
            minus[i] = (first - second) * oddWeight;
        }
    }

    private static void combine(float[] x0, float[] x1, float[] x2, float[] x3, float[] x4, float[] x5, int length) {
        for (int i = 0; i < length; i++) {
            float nearEven = x1[i];
            float nearOdd = x2[i];
            float farEven = x3[i];
            float farOdd = x4[i];
            float first = x0[i];
            float last = x5[i];
            x0[i] = fma(first, ZERO_WEIGHT, nearEven + farEven);
            x1[i] = nearOdd + farOdd;
            x2[i] = fma(nearEven, NEAR_SQUARED, farEven * FAR_SQUARED);
            x3[i] = fma(nearOdd, NEAR_SQUARED, fma(farOdd, FAR_SQUARED, last));
        }
    }

    private static boolean hasNonFiniteSum(float[] x0, float[] x1, float[] x2, float[] x3, float[] spare, int length) {
        for (int i = 0; i < length; i++) {
            spare[i] = (x0[i] + x1[i]) + (x2[i] + x3[i]);
        }
        boolean found = false;
        for (int i = 0; i < length; i++) {
            found |= !Float.isFinite(spare[i]);
        }
        return found;
    }

    /** Adds, in order, the products of an array's first elements with those of a strided line. */
    public static float dot(float[] x, float[] y, int at, int step, int length) {
        float sum = 0;
        for (int i = 0; i < length; i++) {
            sum = fma(x[i], y[at + i * step], sum);
        }
        return sum;
    }
}
