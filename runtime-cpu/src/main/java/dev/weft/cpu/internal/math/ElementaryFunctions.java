package dev.weft.cpu.internal.math;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Exprs;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * Spells out functions of f32 and f64 without branches, tables or casts, in operations that the JIT turns into vector
 * instructions on AVX2 and NEON alike. A vector loop and its scalar tail print the same expression, so they give the
 * same bits, before and after the JIT takes over. Every result is within 4 ulp.
 */
public final class ElementaryFunctions {
    private ElementaryFunctions() {}

    /**
     * Returns the expansion of a function, which is valid within its {@link #limit}. There is none for operations that
     * are instructions already, nor for {@code tan} and {@code pow}, which {@link ScalarMath} computes.
     */
    public static Optional<Expr> expand(Exprs exprs, Fn fn, List<Expr> operands) {
        Expr operand = operands.get(0);
        if (!isExpandable(operand.dtype())) {
            return Optional.empty();
        }
        return Optional.ofNullable(expand(fn, new Real(exprs, operand))).map(Real::expr);
    }

    /**
     * Returns the magnitude below which the expansion is right, if it is not right everywhere. Arguments from there
     * on, the infinities among them, must go to {@link ScalarMath}. NaN may go either way.
     */
    public static OptionalDouble limit(Fn fn, DType dtype) {
        return (fn == Fn.SIN || fn == Fn.COS) && isExpandable(dtype)
                ? OptionalDouble.of(Trigonometry.limit(dtype))
                : OptionalDouble.empty();
    }

    /** Returns the weight that a softmax gives to a score this far from the largest, in fewer steps than {@code exp}. */
    public static Expr softmaxWeight(Exprs exprs, Expr shortfall) {
        return Exponentials.decay(new Real(exprs, shortfall)).expr();
    }

    private static boolean isExpandable(DType dtype) {
        return dtype == DType.F32 || dtype == DType.F64;
    }

    private static @Nullable Real expand(Fn fn, Real x) {
        return switch (fn) {
            case FLOOR -> Rounding.floor(x);
            case CEIL -> Rounding.ceil(x);
            case ROUND -> Rounding.round(x);
            case EXP -> Exponentials.exp(x);
            case EXPM1 -> Exponentials.expm1(x);
            case SIGMOID -> Exponentials.sigmoid(x);
            case SINH -> Exponentials.sinh(x);
            case COSH -> Exponentials.cosh(x);
            case TANH -> Exponentials.tanh(x);
            case LOG -> Logarithms.log(x);
            case LOG1P -> Logarithms.log1p(x);
            case ASINH -> Logarithms.asinh(x);
            case ACOSH -> Logarithms.acosh(x);
            case ATANH -> Logarithms.atanh(x);
            case ERF -> ErrorFunction.erf(x);
            case SIN -> Trigonometry.sin(x);
            case COS -> Trigonometry.cos(x);
            case ASIN -> Trigonometry.asin(x);
            case ACOS -> Trigonometry.acos(x);
            case ATAN -> Trigonometry.atan(x);
            default -> null;
        };
    }
}
