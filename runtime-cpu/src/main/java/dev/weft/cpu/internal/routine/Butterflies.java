package dev.weft.cpu.internal.routine;

/**
 * One stage of Stockham's transform, which needs no reordering as it goes from one array to another. Arrays hold real and
 * imaginary parts in turn.
 *
 * <p>Butterfly {@code t = stride * p + q}, with {@code q < stride}, transforms the elements {@code t + j * size / radix}. It
 * turns its k-th result by root number {@code stride * p * k}, and stores it at {@code stride * (radix * p + k) + q}.
 *
 * @param roots {@code exp(-2 pi i k / size)} for each k
 * @param stride the product of the earlier stages' radices
 */
record Butterflies(double[] roots, int radix, int stride) {
    private static final double SIN_THIRD = Math.sqrt(0.75);
    private static final double COS_FIFTH = Math.cos(2 * Math.PI / 5);
    private static final double SIN_FIFTH = Math.sin(2 * Math.PI / 5);
    private static final double COS_TWO_FIFTHS = Math.cos(4 * Math.PI / 5);
    private static final double SIN_TWO_FIFTHS = Math.sin(4 * Math.PI / 5);

    int count() {
        return roots.length / 2 / radix;
    }

    void run(double[] x, double[] y, int from, int to) {
        switch (radix) {
            case 2 -> two(x, y, from, to);
            case 3 -> three(x, y, from, to);
            case 4 -> four(x, y, from, to);
            case 5 -> five(x, y, from, to);
            default -> any(x, y, from, to);
        }
    }

    private void two(double[] x, double[] y, int from, int to) {
        int gap = 2 * count();
        int step = 2 * stride;
        for (int in = 2 * from, turn = from / stride * step; in < 2 * to; in += 2) {
            turn += in - turn == step ? step : 0;
            int out = in + (radix - 1) * turn;
            y[out] = x[in] + x[in + gap];
            y[out + 1] = x[in + 1] + x[in + gap + 1];
            store(y, out + step, turn, x[in] - x[in + gap], x[in + 1] - x[in + gap + 1]);
        }
    }

    private void three(double[] x, double[] y, int from, int to) {
        int gap = 2 * count();
        int step = 2 * stride;
        for (int in = 2 * from, turn = from / stride * step; in < 2 * to; in += 2) {
            turn += in - turn == step ? step : 0;
            int out = in + (radix - 1) * turn;
            double sumRe = x[in + gap] + x[in + 2 * gap];
            double sumIm = x[in + gap + 1] + x[in + 2 * gap + 1];
            double oddRe = SIN_THIRD * (x[in + gap + 1] - x[in + 2 * gap + 1]);
            double oddIm = SIN_THIRD * (x[in + 2 * gap] - x[in + gap]);
            double evenRe = x[in] - 0.5 * sumRe;
            double evenIm = x[in + 1] - 0.5 * sumIm;
            y[out] = x[in] + sumRe;
            y[out + 1] = x[in + 1] + sumIm;
            store(y, out + step, turn, evenRe + oddRe, evenIm + oddIm);
            store(y, out + 2 * step, 2 * turn, evenRe - oddRe, evenIm - oddIm);
        }
    }

    private void four(double[] x, double[] y, int from, int to) {
        int gap = 2 * count();
        int step = 2 * stride;
        for (int in = 2 * from, turn = from / stride * step; in < 2 * to; in += 2) {
            turn += in - turn == step ? step : 0;
            int out = in + (radix - 1) * turn;
            double evenSumRe = x[in] + x[in + 2 * gap];
            double evenSumIm = x[in + 1] + x[in + 2 * gap + 1];
            double evenRe = x[in] - x[in + 2 * gap];
            double evenIm = x[in + 1] - x[in + 2 * gap + 1];
            double oddSumRe = x[in + gap] + x[in + 3 * gap];
            double oddSumIm = x[in + gap + 1] + x[in + 3 * gap + 1];
            double oddRe = x[in + gap + 1] - x[in + 3 * gap + 1];
            double oddIm = x[in + 3 * gap] - x[in + gap];
            y[out] = evenSumRe + oddSumRe;
            y[out + 1] = evenSumIm + oddSumIm;
            store(y, out + step, turn, evenRe + oddRe, evenIm + oddIm);
            store(y, out + 2 * step, 2 * turn, evenSumRe - oddSumRe, evenSumIm - oddSumIm);
            store(y, out + 3 * step, 3 * turn, evenRe - oddRe, evenIm - oddIm);
        }
    }

    /** Elements j and 5 - j meet conjugate roots, so their sum takes the cosine and their difference the sine. */
    private void five(double[] x, double[] y, int from, int to) {
        int gap = 2 * count();
        int step = 2 * stride;
        for (int in = 2 * from, turn = from / stride * step; in < 2 * to; in += 2) {
            turn += in - turn == step ? step : 0;
            int out = in + (radix - 1) * turn;
            double outerRe = x[in + gap] + x[in + 4 * gap];
            double outerIm = x[in + gap + 1] + x[in + 4 * gap + 1];
            double innerRe = x[in + 2 * gap] + x[in + 3 * gap];
            double innerIm = x[in + 2 * gap + 1] + x[in + 3 * gap + 1];
            double outerOddRe = x[in + gap + 1] - x[in + 4 * gap + 1];
            double outerOddIm = x[in + 4 * gap] - x[in + gap];
            double innerOddRe = x[in + 2 * gap + 1] - x[in + 3 * gap + 1];
            double innerOddIm = x[in + 3 * gap] - x[in + 2 * gap];
            double re = x[in];
            double im = x[in + 1];
            y[out] = re + outerRe + innerRe;
            y[out + 1] = im + outerIm + innerIm;
            double evenRe = re + COS_FIFTH * outerRe + COS_TWO_FIFTHS * innerRe;
            double evenIm = im + COS_FIFTH * outerIm + COS_TWO_FIFTHS * innerIm;
            double oddRe = SIN_FIFTH * outerOddRe + SIN_TWO_FIFTHS * innerOddRe;
            double oddIm = SIN_FIFTH * outerOddIm + SIN_TWO_FIFTHS * innerOddIm;
            store(y, out + step, turn, evenRe + oddRe, evenIm + oddIm);
            store(y, out + 4 * step, 4 * turn, evenRe - oddRe, evenIm - oddIm);
            evenRe = re + COS_TWO_FIFTHS * outerRe + COS_FIFTH * innerRe;
            evenIm = im + COS_TWO_FIFTHS * outerIm + COS_FIFTH * innerIm;
            oddRe = SIN_TWO_FIFTHS * outerOddRe - SIN_FIFTH * innerOddRe;
            oddIm = SIN_TWO_FIFTHS * outerOddIm - SIN_FIFTH * innerOddIm;
            store(y, out + 2 * step, 2 * turn, evenRe + oddRe, evenIm + oddIm);
            store(y, out + 3 * step, 3 * turn, evenRe - oddRe, evenIm - oddIm);
        }
    }

    private void any(double[] x, double[] y, int from, int to) {
        int gap = 2 * count();
        int step = 2 * stride;
        for (int in = 2 * from, turn = from / stride * step; in < 2 * to; in += 2) {
            turn += in - turn == step ? step : 0;
            int out = in + (radix - 1) * turn;
            for (int k = 0; k < radix; k++) {
                double re = 0;
                double im = 0;
                for (int j = 0, power = 0; j < radix; j++) {
                    re += x[in + j * gap] * roots[power * gap] - x[in + j * gap + 1] * roots[power * gap + 1];
                    im += x[in + j * gap] * roots[power * gap + 1] + x[in + j * gap + 1] * roots[power * gap];
                    power += power + k < radix ? k : k - radix;
                }
                store(y, out + k * step, k * turn, re, im);
            }
        }
    }

    private void store(double[] y, int at, int root, double re, double im) {
        double cos = roots[root];
        double sin = roots[root + 1];
        y[at] = re * cos - im * sin;
        y[at + 1] = re * sin + im * cos;
    }
}
