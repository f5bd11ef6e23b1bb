package dev.weft.cpu.internal.routine;

/**
 * A row of f32, f64, i32 or i64 elements, seen as longs that have the wanted order. All NaNs have one key, that of the
 * largest value, and both zeros have one. A thread moves one such view from row to row, so that it allocates nothing.
 */
final class SortKeys {
    private static final Object NO_ROW = new float[0];

    private Object array = NO_ROW;
    private int start;

    /** All ones for a descending order, and otherwise zero. */
    private long flip;

    SortKeys of(Object row, int rowStart, boolean descending) {
        array = row;
        start = rowStart;
        flip = descending ? -1 : 0;
        return this;
    }

    /** Lets go of the row, which may be the caller's. */
    void release() {
        array = NO_ROW;
    }

    long at(int position) {
        return flip ^ ascending(start + position);
    }

    /** Adding zero turns -0 into 0. The bits of negative floats ascend as their values descend, and so are inverted. */
    private long ascending(int at) {
        if (array instanceof float[] floats) {
            int bits = Float.floatToIntBits(floats[at] + 0f);
            return bits ^ (bits >> 31 >>> 1);
        }
        if (array instanceof double[] doubles) {
            long bits = Double.doubleToLongBits(doubles[at] + 0.0);
            return bits ^ (bits >> 63 >>> 1);
        }
        return array instanceof int[] ints ? ints[at] : ((long[]) array)[at];
    }

    /** Tells whether the first so many keys are in order. */
    boolean ascend(int count) {
        int position = 1;
        while (position < count && at(position - 1) <= at(position)) {
            position++;
        }
        return position >= count;
    }

    /** Copies one element into an array of the same type. */
    void copy(int position, Object target, int at) {
        if (array instanceof float[] floats) {
            ((float[]) target)[at] = floats[start + position];
        } else if (array instanceof double[] doubles) {
            ((double[]) target)[at] = doubles[start + position];
        } else if (array instanceof int[] ints) {
            ((int[]) target)[at] = ints[start + position];
        } else {
            ((long[]) target)[at] = ((long[]) array)[start + position];
        }
    }

    /** Returns the first position in a range whose key is below that of the rival, or else the range's end. */
    int nextBefore(int rival, int from, int to) {
        long bound = at(rival);
        int position = skip(rival, from, to);
        while (position < to && at(position) >= bound) {
            position = skip(rival, position + 1, to);
        }
        return position;
    }

    /** Passes over f32 values that a plain comparison rules out, which is several times faster than making their keys. */
    private int skip(int rival, int from, int to) {
        if (!(array instanceof float[] floats)) {
            return from;
        }
        float bound = floats[start + rival];
        int at = flip == 0
                ? skipAtLeast(floats, start + from, start + to, bound)
                : skipAtMost(floats, start + from, start + to, bound);
        return at - start;
    }

    /** The first steps of a selection are short, and C2 does not unroll a loop that it has seen end early. */
    private static int skipAtLeast(float[] x, int from, int to, float bound) {
        int at = from;
        while (at < to - 3 && x[at] >= bound && x[at + 1] >= bound && x[at + 2] >= bound && x[at + 3] >= bound) {
            at += 4;
        }
        while (at < to && x[at] >= bound) {
            at++;
        }
        return at;
    }

    private static int skipAtMost(float[] x, int from, int to, float bound) {
        int at = from;
        while (at < to - 3 && x[at] <= bound && x[at + 1] <= bound && x[at + 2] <= bound && x[at + 3] <= bound) {
            at += 4;
        }
        while (at < to && x[at] <= bound) {
            at++;
        }
        return at;
    }
}
