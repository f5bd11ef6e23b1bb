package dev.weft.cpu.internal.loops;

import static dev.weft.cpu.internal.loops.FloatLoops.fma;

import dev.weft.array.DType;

/** The loops of matrix products, on rows that each have an array of their own. */
public final class ProductLoops {
    /** The rows of sums that one update takes. */
    public static final int ROWS = 3;

    /** The steps of depth that one update takes. */
    public static final int STEPS = 3;

    /** C2 vectorises a loop only as far as its profile shows many rounds, so shorter rows are kept out of the main update. */
    public static final int SHORTEST_LONG_ROW = 24;

    /**
     * Adds to some rows of sums the products of some lines with a factor for each row and line. The terms are added in order. The
     * factors of each row lie {@code stepPitch} apart, from {@code at} past that row's entry in {@code starts}.
     */
    public interface Update {
        void run(
                Object[] sums,
                int row,
                Object[] lines,
                int line,
                Object factors,
                int[] starts,
                int at,
                int stepPitch,
                int n);
    }

    /** Adds elements to as many others. */
    public interface Addition {
        void run(Object x, int at, Object sums, int to, int n);
    }

    /** Copies elements from one array to each of so many lines, whose sources lie {@code pitch} apart. */
    public interface Dealing {
        void run(Object x, int at, int pitch, Object[] lines, int count, int to, int n);
    }

    /** An update of one row. */
    private interface RowUpdate<T> {
        void run(T sums, T first, T second, T third, T factors, int at, int pitch, int n);
    }

    private ProductLoops() {}

    public static Update update(DType type) {
        return switch (type) {
            case F32 -> ProductLoops::updateFloats;
            case F64 -> byRows(ProductLoops::updateDoubles);
            case I32, U32 -> byRows(ProductLoops::updateInts);
            default -> byRows(ProductLoops::updateLongs);
        };
    }

    /** Returns the update for rows shorter than {@link #SHORTEST_LONG_ROW}. */
    public static Update shortUpdate(DType type) {
        return type == DType.F32 ? byRows(ProductLoops::updateShortFloats) : update(type);
    }

    /** C2 copies short pieces far faster where it knows their type. */
    public static Dealing dealing(DType type) {
        if (type == DType.F32) {
            return (x, at, pitch, lines, count, to, n) -> {
                float[] source = (float[]) x;
                for (int line = 0; line < count; line++) {
                    float[] target = (float[]) lines[line];
                    System.arraycopy(source, at + line * pitch, target, to, n);
                }
            };
        }
        return (x, at, pitch, lines, count, to, n) -> {
            for (int line = 0; line < count; line++) {
                System.arraycopy(x, at + line * pitch, lines[line], to, n);
            }
        };
    }

    public static Addition addition(DType type) {
        return switch (type) {
            case F32 ->
                (x, at, sums, to, n) -> {
                    for (int i = 0; i < n; i++) {
                        ((float[]) sums)[to + i] += ((float[]) x)[at + i];
                    }
                };
            case F64 ->
                (x, at, sums, to, n) -> {
                    for (int i = 0; i < n; i++) {
                        ((double[]) sums)[to + i] += ((double[]) x)[at + i];
                    }
                };
            case I32, U32 ->
                (x, at, sums, to, n) -> {
                    for (int i = 0; i < n; i++) {
                        ((int[]) sums)[to + i] += ((int[]) x)[at + i];
                    }
                };
            default ->
                (x, at, sums, to, n) -> {
                    for (int i = 0; i < n; i++) {
                        ((long[]) sums)[to + i] += ((long[]) x)[at + i];
                    }
                };
        };
    }

    /** Of the shapes that JDK 17 vectorises, this has the most multiply-adds for each load. It fails on two rows by four steps. */
    private static void updateFloats(
            Object[] sums, int row, Object[] lines, int line, Object left, int[] starts, int at, int stepPitch, int n) {
        float[] top = (float[]) sums[row];
        float[] middle = (float[]) sums[row + 1];
        float[] bottom = (float[]) sums[row + 2];
        float[] line0 = (float[]) lines[line];
        float[] line1 = (float[]) lines[line + 1];
        float[] line2 = (float[]) lines[line + 2];
        float[] factors = (float[]) left;
        int topAt = at + starts[row];
        int middleAt = at + starts[row + 1];
        int bottomAt = at + starts[row + 2];
        float top0 = factors[topAt];
        float top1 = factors[topAt + stepPitch];
        float top2 = factors[topAt + 2 * stepPitch];
        float middle0 = factors[middleAt];
        float middle1 = factors[middleAt + stepPitch];
        float middle2 = factors[middleAt + 2 * stepPitch];
        float bottom0 = factors[bottomAt];
        float bottom1 = factors[bottomAt + stepPitch];
        float bottom2 = factors[bottomAt + 2 * stepPitch];
        for (int i = 0; i < n; i++) {
            float x0 = line0[i];
            float x1 = line1[i];
            float x2 = line2[i];
            top[i] = fma(top2, x2, fma(top1, x1, fma(top0, x0, top[i])));
            middle[i] = fma(middle2, x2, fma(middle1, x1, fma(middle0, x0, middle[i])));
            bottom[i] = fma(bottom2, x2, fma(bottom1, x1, fma(bottom0, x0, bottom[i])));
        }
    }

    @SuppressWarnings("unchecked")
    private static <T> Update byRows(RowUpdate<T> update) {
        return (sums, row, lines, line, factors, starts, at, stepPitch, n) -> {
            for (int i = 0; i < ROWS; i++) {
                update.run(
                        (T) sums[row + i],
                        (T) lines[line],
                        (T) lines[line + 1],
                        (T) lines[line + 2],
                        (T) factors,
                        at + starts[row + i],
                        stepPitch,
                        n);
            }
        };
    }

    private static void updateShortFloats(
            float[] sums, float[] x, float[] y, float[] z, float[] factors, int at, int pitch, int n) {
        float a = factors[at];
        float b = factors[at + pitch];
        float c = factors[at + 2 * pitch];
        for (int i = 0; i < n; i++) {
            sums[i] = fma(c, z[i], fma(b, y[i], fma(a, x[i], sums[i])));
        }
    }

    private static void updateDoubles(
            double[] sums, double[] x, double[] y, double[] z, double[] factors, int at, int pitch, int n) {
        double a = factors[at];
        double b = factors[at + pitch];
        double c = factors[at + 2 * pitch];
        for (int i = 0; i < n; i++) {
            sums[i] = DoubleLoops.fma(c, z[i], DoubleLoops.fma(b, y[i], DoubleLoops.fma(a, x[i], sums[i])));
        }
    }

    private static void updateInts(int[] sums, int[] x, int[] y, int[] z, int[] factors, int at, int pitch, int n) {
        int a = factors[at];
        int b = factors[at + pitch];
        int c = factors[at + 2 * pitch];
        for (int i = 0; i < n; i++) {
            sums[i] += a * x[i] + b * y[i] + c * z[i];
        }
    }

    private static void updateLongs(
            long[] sums, long[] x, long[] y, long[] z, long[] factors, int at, int pitch, int n) {
        long a = factors[at];
        long b = factors[at + pitch];
        long c = factors[at + 2 * pitch];
        for (int i = 0; i < n; i++) {
            sums[i] += a * x[i] + b * y[i] + c * z[i];
        }
    }
}
