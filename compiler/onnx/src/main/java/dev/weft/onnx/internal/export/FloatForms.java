package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.Fn;
import dev.weft.onnx.internal.write.Edge;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/** Functions of f32 and f64. Those that ONNX lacks, or that runtimes have in f32 alone, are built from the others. */
final class FloatForms {
    private static final Set<Fn> ONLY_IN_F32 = EnumSet.of(
            Fn.COS, Fn.TAN, Fn.ASIN, Fn.ACOS, Fn.ATAN, Fn.SINH, Fn.COSH, Fn.ASINH, Fn.ACOSH, Fn.ATANH, Fn.ERF);

    /** Beyond this, {@code x * x + 1} is {@code x * x} in f64, and the square may overflow. */
    private static final double LARGE = 0x1p28;

    /** From here on, erf is 1 in f64. */
    private static final double ERF_LIMIT = 6;

    private static final double ERF_STEP = 0.25;
    private static final int ERF_TERMS = 25;

    private final OnnxEmitter e;

    private FloatForms(OnnxEmitter emitter) {
        this.e = emitter;
    }

    static Edge unary(OnnxEmitter e, Fn fn, Edge x) {
        return new FloatForms(e).apply(fn, x);
    }

    static Edge binary(OnnxEmitter e, Fn fn, Edge a, Edge b) {
        FloatForms forms = new FloatForms(e);
        return switch (fn) {
            case DIV -> e.apply("Div", a, b);
            case POW -> e.apply("Pow", a, b);
            case FMOD -> forms.fmod(a, b);
            case MOD -> forms.mod(a, b);
            case FLOOR_DIV -> forms.floorDivide(a, b);
            default -> throw new IllegalArgumentException(fn + " is not a function of floats");
        };
    }

    private Edge apply(Fn fn, Edge x) {
        if (fn == Fn.EXPM1) {
            return mul(apply(Fn.TANH, e.apply("Mul", x, 0.5)), e.apply("Add", apply(Fn.EXP, x), 1));
        }
        if (fn == Fn.LOG1P) {
            return log1p(x);
        }
        if (x.dtype() == DType.F64 && ONLY_IN_F32.contains(fn)) {
            return composed(fn, x);
        }
        Edge result = e.apply(fn.name().charAt(0) + fn.toString().substring(1), x);
        // ONNX Runtime's Erf makes 1 of NaN.
        return fn == Fn.ERF ? e.where(e.apply("IsNaN", x), x, result) : result;
    }

    private Edge composed(Fn fn, Edge x) {
        Edge one = e.number(x, 1);
        Edge half = e.apply("Mul", x, 0.5);
        Edge magnitude = apply(Fn.ABS, x);
        return switch (fn) {
            case COS -> sub(one, e.apply("Mul", square(apply(Fn.SIN, half)), 2));
            case TAN -> div(apply(Fn.SIN, x), apply(Fn.COS, x));
            case ATAN -> atan(x);
            case ASIN -> atan(div(x, apply(Fn.SQRT, mul(sub(one, x), add(one, x)))));
            case ACOS -> e.apply("Mul", atan(apply(Fn.SQRT, div(sub(one, x), add(one, x)))), 2);
            case SINH -> mul(apply(Fn.TANH, x), apply(Fn.COSH, x));
            case COSH -> add(halfExp(half), halfExp(apply(Fn.NEG, half)));
            case ASINH -> {
                Edge excess = div(square(x), add(one, apply(Fn.SQRT, add(one, square(x)))));
                yield withSignOf(x, logOfTwiceIfLarge(magnitude, log1p(add(magnitude, excess))));
            }
            case ACOSH -> {
                Edge root = mul(apply(Fn.SQRT, sub(x, one)), apply(Fn.SQRT, add(x, one)));
                yield logOfTwiceIfLarge(x, log1p(add(sub(x, one), root)));
            }
            case ATANH -> e.apply("Mul", sub(log1p(x), log1p(apply(Fn.NEG, x))), 0.5);
            case ERF -> erf(x);
            default -> throw new IllegalArgumentException(fn + " has an operator in f64");
        };
    }

    /** Returns {@code exp(2 * x) / 2}, which is finite for a little longer than the exponential. */
    private Edge halfExp(Edge x) {
        return mul(e.apply("Mul", apply(Fn.EXP, x), 0.5), apply(Fn.EXP, x));
    }

    /** The ratio makes up for the rounding of the sum. */
    private Edge log1p(Edge x) {
        Edge sum = e.apply("Add", x, 1);
        Edge corrected = mul(apply(Fn.LOG, sum), div(x, e.apply("Sub", sum, 1)));
        Edge isItself = e.apply("Or", e.apply("Equal", sum, 1), e.apply("Equal", x, Double.POSITIVE_INFINITY));
        return e.where(isItself, x, corrected);
    }

    /** Adds to the f32 result the tangent of its error, which triples the number of right digits. */
    private Edge atan(Edge x) {
        Edge bounded = clip(x, Float.MAX_VALUE);
        Edge guess = e.cast(apply(Fn.ATAN, e.cast(bounded, DType.F32)), DType.F64);
        Edge sin = apply(Fn.SIN, guess);
        Edge cos = apply(Fn.COS, guess);
        return add(guess, div(sub(mul(bounded, cos), sin), add(cos, mul(bounded, sin))));
    }

    /** The trapezoid rule on erf's Fourier integral: {@code 2/pi * (h x + sum of exp(-(n h)^2) sin(2 n h x) / n)}. */
    private Edge erf(Edge x) {
        double[] frequencies = new double[ERF_TERMS];
        double[] weights = new double[ERF_TERMS];
        for (int n = 1; n <= ERF_TERMS; n++) {
            frequencies[n - 1] = 2 * n * ERF_STEP;
            weights[n - 1] = StrictMath.exp(-(n * ERF_STEP) * (n * ERF_STEP)) / n;
        }
        Edge bounded = clip(x, ERF_LIMIT);
        Edge angles = mul(e.applyTo(bounded, "Unsqueeze", e.longs(-1)), e.constant(NdArray.of(frequencies, ERF_TERMS)));
        Edge column = ProductForms.multiply(
                e,
                apply(Fn.SIN, e.applyTo(angles, "Unsqueeze", e.longs(-2))),
                e.constant(NdArray.of(weights, ERF_TERMS, 1)));
        Edge sum = e.applyTo(column, "Squeeze", e.longs(-2, -1));
        Edge series = e.apply("Mul", add(e.apply("Mul", bounded, ERF_STEP), sum), 2 / Math.PI);
        return e.where(e.apply("Equal", apply(Fn.ABS, bounded), ERF_LIMIT), e.apply("Sign", x), series);
    }

    private Edge logOfTwiceIfLarge(Edge x, Edge otherwise) {
        return e.where(
                e.apply("Less", e.number(x, LARGE), x), e.apply("Add", apply(Fn.LOG, x), Math.log(2)), otherwise);
    }

    private Edge withSignOf(Edge x, Edge magnitude) {
        return e.where(e.apply("Less", e.number(x, 0), apply(Fn.ABS, x)), mul(e.apply("Sign", x), magnitude), x);
    }

    private Edge fmod(Edge a, Edge b) {
        return e.apply("Mod", Map.of("fmod", 1), a, b);
    }

    private Edge mod(Edge a, Edge b) {
        Edge remainder = fmod(a, b);
        Edge floored = e.where(opposes(remainder, b), add(remainder, b), remainder);
        return mul(apply(Fn.ABS, floored), e.apply("Sign", b));
    }

    /** Divides what is left after the exact remainder, so that the quotient agrees with {@link #mod}. */
    private Edge floorDivide(Edge a, Edge b) {
        Edge remainder = fmod(a, b);
        Edge truncated = div(sub(a, remainder), b);
        Edge quotient = e.where(opposes(remainder, b), e.apply("Sub", truncated, 1), truncated);
        Edge floor = apply(Fn.FLOOR, quotient);
        Edge nearest =
                e.where(e.apply("Less", e.number(a, 0.5), sub(quotient, floor)), e.apply("Add", floor, 1), floor);
        // The sign is set last, since ONNX Runtime's Where loses that of a zero.
        Edge exact = div(a, b);
        Edge negative = e.apply("Less", add(exact, div(e.number(a, 1), exact)), 0);
        Edge magnitude = apply(Fn.ABS, e.where(e.apply("Equal", b, 0), exact, nearest));
        return mul(magnitude, e.where(negative, -1, e.number(a, 1)));
    }

    private Edge opposes(Edge remainder, Edge divisor) {
        return e.apply("Less", mul(e.apply("Sign", remainder), e.apply("Sign", divisor)), 0);
    }

    private Edge clip(Edge x, double bound) {
        return e.apply("Clip", x, e.number(x, -bound), e.number(x, bound));
    }

    private Edge square(Edge x) {
        return mul(x, x);
    }

    private Edge add(Edge a, Edge b) {
        return e.apply("Add", a, b);
    }

    private Edge sub(Edge a, Edge b) {
        return e.apply("Sub", a, b);
    }

    private Edge mul(Edge a, Edge b) {
        return e.apply("Mul", a, b);
    }

    private Edge div(Edge a, Edge b) {
        return e.apply("Div", a, b);
    }
}
