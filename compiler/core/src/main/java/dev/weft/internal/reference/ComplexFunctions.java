package dev.weft.internal.reference;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.NdArrays;
import dev.weft.internal.graph.Fn;
import java.util.Arrays;

/** Functions that take or give complex numbers. Each step rounds to the precision of the parts. */
final class ComplexFunctions {
    private final DType type;

    private record Complex(double re, double im) {
        static Complex at(double[] interleaved, int position) {
            return new Complex(interleaved[2 * position], interleaved[2 * position + 1]);
        }
    }

    private ComplexFunctions(DType type) {
        this.type = type;
    }

    static NdArray apply(Fn fn, NdArray left, NdArray right) {
        DType resultType = fn.resultType(left.dtype());
        double[] a = left.toDoubleArray();
        double[] b = right.toDoubleArray();
        int count = (int) left.size();
        if (resultType == DType.BOOL) {
            boolean[] answers = new boolean[count];
            for (int i = 0; i < count; i++) {
                answers[i] = (a[2 * i] == b[2 * i] && a[2 * i + 1] == b[2 * i + 1]) == (fn == Fn.EQ);
            }
            return NdArray.of(answers, left.shape());
        }
        double[] result = new double[resultType.isComplex() ? 2 * count : count];
        switch (fn) {
            case COMPLEX -> Arrays.setAll(result, i -> i % 2 == 0 ? a[i / 2] : b[i / 2]);
            case REAL -> Arrays.setAll(result, i -> a[2 * i]);
            case IMAG -> Arrays.setAll(result, i -> a[2 * i + 1]);
            case ABS -> Arrays.setAll(result, i -> Math.hypot(a[2 * i], a[2 * i + 1]));
            case NEG, ADD, SUB -> Arrays.setAll(result, i -> FloatFunctions.apply(fn, resultType, a[i], b[i]));
            case MUL, DIV -> {
                ComplexFunctions arithmetic = new ComplexFunctions(resultType);
                for (int i = 0; i < count; i++) {
                    Complex value = fn == Fn.MUL
                            ? arithmetic.multiply(Complex.at(a, i), Complex.at(b, i))
                            : arithmetic.divide(Complex.at(a, i), Complex.at(b, i));
                    result[2 * i] = value.re();
                    result[2 * i + 1] = value.im();
                }
            }
            default -> throw new IllegalArgumentException(fn + " is not a function of " + left.dtype());
        }
        return NdArrays.ofDoubles(resultType, result, left.shape());
    }

    private Complex multiply(Complex a, Complex b) {
        return new Complex(
                round(a.re() * b.re()) - round(a.im() * b.im()), round(a.re() * b.im()) + round(a.im() * b.re()));
    }

    /** Smith's method, which scales by the divisor's larger part and so never squares it. */
    private Complex divide(Complex a, Complex b) {
        if (b.re() == 0 && b.im() == 0) {
            return new Complex(a.re() / Math.abs(b.re()), a.im() / Math.abs(b.re()));
        }
        if (Math.abs(b.re()) >= Math.abs(b.im())) {
            double ratio = round(b.im() / b.re());
            double scale = round(b.re() + round(b.im() * ratio));
            return new Complex(
                    round(a.re() + round(a.im() * ratio)) / scale, round(a.im() - round(a.re() * ratio)) / scale);
        }
        double ratio = round(b.re() / b.im());
        double scale = round(b.im() + round(b.re() * ratio));
        return new Complex(
                round(round(a.re() * ratio) + a.im()) / scale, round(round(a.im() * ratio) - a.re()) / scale);
    }

    private double round(double value) {
        return Storage.working(type, value);
    }
}
