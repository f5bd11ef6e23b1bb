package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import dev.weft.onnx.internal.write.Edge;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Division, powers and shifts of integers. ONNX leaves their edge cases open, and a runtime may even crash on them. */
final class IntegerForms {
    private IntegerForms() {}

    static Edge binary(OnnxEmitter e, Fn fn, Edge a, Edge b) {
        return switch (fn) {
            case DIV, FLOOR_DIV, MOD, FMOD -> divideByAny(e, fn, a, b);
            case POW -> power(e, a, b);
            case SHIFT_LEFT, SHIFT_RIGHT -> shift(e, fn, a, b);
            default -> throw new IllegalArgumentException(fn + " is not a function of integers");
        };
    }

    /** Returns a shorter form, if a fixed second operand allows one. */
    static Optional<Edge> withNumber(OnnxEmitter e, Fn fn, Edge a, long b) {
        if (b <= 0) {
            return Optional.empty();
        }
        return switch (fn) {
            case DIV, FLOOR_DIV, MOD, FMOD -> Optional.of(divide(e, fn, a, e.integer(a.dtype(), b)));
            case POW -> Optional.of(power(e, a, b));
            default -> Optional.empty();
        };
    }

    /** Divides by 1 in place of 0, and of -1, which overflows. The quotient is then the dividend times the divisor. */
    private static Edge divideByAny(OnnxEmitter e, Fn fn, Edge a, Edge b) {
        Edge zero = e.apply("Equal", b, 0);
        Edge unsafe = a.dtype().isUnsigned() ? zero : e.apply("Or", zero, e.apply("Equal", b, -1));
        Edge result = divide(e, fn, a, e.where(unsafe, 1, b));
        return fn == Fn.MOD || fn == Fn.FMOD ? result : e.where(unsafe, e.apply("Mul", a, b), result);
    }

    private static Edge divide(OnnxEmitter e, Fn fn, Edge a, Edge b) {
        Edge plain = e.apply("Div", a, b);
        // ONNX Runtime rewrites (1 / b) * c as c / b even for integers, unless something stands between.
        Edge quotient = a.initialiser() == null ? plain : e.apply("BitwiseOr", plain, 0);
        Edge remainder = e.apply("Sub", a, e.apply("Mul", quotient, b));
        if (fn == Fn.FLOOR_DIV && !a.dtype().isUnsigned()) {
            Edge truncatedIsFloored = e.apply("Equal", remainder, e.apply("Mod", a, b));
            return e.where(truncatedIsFloored, quotient, e.apply("Sub", quotient, 1));
        }
        return fn == Fn.MOD ? e.apply("Mod", a, b) : fn == Fn.FMOD ? remainder : quotient;
    }

    /** Squares and multiplies, since runtimes compute Pow in floats, which neither wrap nor hold 64 bits. */
    private static Edge power(OnnxEmitter e, Edge base, long exponent) {
        Edge power = base;
        for (long bit = Long.highestOneBit(exponent) >> 1; bit > 0; bit >>= 1) {
            power = e.apply("Mul", power, power);
            power = (exponent & bit) == 0 ? power : e.apply("Mul", power, base);
        }
        return power;
    }

    private static Edge power(OnnxEmitter e, Edge base, Edge exponent) {
        DType type = base.dtype();
        Edge square = e.cast(base, DType.I64);
        Edge bits = e.cast(exponent, DType.I64);
        Edge one = e.number(square, 1);
        Edge power = one;
        for (int bit = 0; bit < type.bits(); bit++) {
            Edge clear = e.apply("Equal", e.apply("BitwiseAnd", bits, e.integer(DType.I64, 1L << bit)), 0);
            power = e.where(clear, power, e.apply("Mul", power, square));
            square = e.apply("Mul", square, square);
        }
        Edge wrapped = e.cast(power, type);
        if (type.isUnsigned()) {
            return wrapped;
        }
        Edge fraction = e.apply("Not", e.apply("Equal", e.apply("Abs", base), 1));
        return e.where(e.apply("And", e.apply("Less", exponent, 0), fraction), 0, wrapped);
    }

    /** ONNX shifts only unsigned integers. A negative number is shifted right as its complement. */
    private static Edge shift(OnnxEmitter e, Fn fn, Edge a, Edge count) {
        DType type = a.dtype();
        DType unsigned = type.bits() > Integer.SIZE ? DType.U64 : DType.U32;
        boolean keepsSign = fn == Fn.SHIFT_RIGHT && !type.isUnsigned();
        UnaryOperator<Edge> complementIfNegative =
                x -> keepsSign ? e.where(e.apply("Less", a, 0), e.apply("BitwiseNot", x), x) : x;
        Edge places = e.cast(count, unsigned);
        Edge shifted = e.apply(
                "BitShift",
                Map.of("direction", fn == Fn.SHIFT_LEFT ? "LEFT" : "RIGHT"),
                e.cast(complementIfNegative.apply(a), unsigned),
                places);
        Edge allOut = e.apply("LessOrEqual", e.number(places, type.bits()), places);
        return complementIfNegative.apply(e.where(allOut, 0, e.cast(shifted, type)));
    }
}
