package dev.weft.internal.graph;

import dev.weft.array.DType;
import java.util.Locale;

/**
 * A function of single elements. Operands share one type, except the condition of {@link #WHERE}.
 *
 * <p>Integers wrap at their own width. 16-bit floats compute in f32 and round the result to nearest even.
 */
public enum Fn {
    NEG(1, Domain.NUMBER),
    /** Of a complex number, the real modulus, without overflow on the way. */
    ABS(1, Domain.NUMBER),
    SQRT(1, Domain.FLOAT),
    FLOOR(1, Domain.FLOAT),
    CEIL(1, Domain.FLOAT),
    /** To the nearest integer, ties to even. */
    ROUND(1, Domain.FLOAT),
    EXP(1, Domain.FLOAT),
    EXPM1(1, Domain.FLOAT),
    LOG(1, Domain.FLOAT),
    LOG1P(1, Domain.FLOAT),
    SIN(1, Domain.FLOAT),
    COS(1, Domain.FLOAT),
    TAN(1, Domain.FLOAT),
    ASIN(1, Domain.FLOAT),
    ACOS(1, Domain.FLOAT),
    ATAN(1, Domain.FLOAT),
    SINH(1, Domain.FLOAT),
    COSH(1, Domain.FLOAT),
    TANH(1, Domain.FLOAT),
    ASINH(1, Domain.FLOAT),
    ACOSH(1, Domain.FLOAT),
    ATANH(1, Domain.FLOAT),
    ERF(1, Domain.FLOAT),
    SIGMOID(1, Domain.FLOAT),
    /** As C's {@code pow}. An integer to a negative power is 0, unless the base is 1 or -1. */
    POW(2, Domain.REAL),
    ADD(2, Domain.NUMBER),
    SUB(2, Domain.NUMBER),
    MUL(2, Domain.NUMBER),
    /** Integers truncate, and give 0 for a zero divisor, as in the three divisions below. */
    DIV(2, Domain.NUMBER),
    /** NumPy's {@code floor_divide}. */
    FLOOR_DIV(2, Domain.REAL),
    /** NumPy's {@code mod}: the result has the divisor's sign. */
    MOD(2, Domain.REAL),
    /** C's {@code fmod}: the result has the dividend's sign. */
    FMOD(2, Domain.REAL),
    /** As {@link Math#max}: NaN propagates, and -0 is below 0. */
    MAX(2, Domain.ORDERED),
    MIN(2, Domain.ORDERED),
    NOT(1, Domain.BITS),
    AND(2, Domain.BITS),
    OR(2, Domain.BITS),
    XOR(2, Domain.BITS),
    /** A count that is negative, or the width or more, shifts every bit out. */
    SHIFT_LEFT(2, Domain.INTEGER),
    /** Keeps the sign of signed types. Counts are as for {@link #SHIFT_LEFT}. */
    SHIFT_RIGHT(2, Domain.INTEGER),
    EQ(2, Domain.ANY),
    NE(2, Domain.ANY),
    LT(2, Domain.ORDERED),
    LE(2, Domain.ORDERED),
    /** Takes a condition, the value where it holds, and the value where it does not. */
    WHERE(3, Domain.ANY),
    REAL(1, Domain.COMPLEX),
    IMAG(1, Domain.COMPLEX),
    /** Joins a real and an imaginary part. */
    COMPLEX(2, Domain.COMPLEX_PART),
    /** {@code a * b + c}, rounded once where the hardware can. Kernels may hold it; graphs may not. */
    FMA(3, Domain.NONE);

    private enum Domain {
        ANY,
        NUMBER,
        REAL,
        ORDERED,
        FLOAT,
        INTEGER,
        BITS,
        COMPLEX,
        COMPLEX_PART,
        NONE
    }

    private final int arity;
    private final Domain domain;

    Fn(int arity, Domain domain) {
        this.arity = arity;
        this.domain = domain;
    }

    public int arity() {
        return arity;
    }

    /** Tells whether a graph may apply this function to operands of the type. */
    public boolean accepts(DType type) {
        return switch (domain) {
            case ANY -> true;
            case NUMBER -> type != DType.BOOL;
            case REAL -> type.isFloat() || type.isInteger();
            case ORDERED -> !type.isComplex();
            case FLOAT -> type.isFloat();
            case INTEGER -> type.isInteger();
            case BITS -> type.isInteger() || type == DType.BOOL;
            case COMPLEX -> type.isComplex();
            case COMPLEX_PART -> type == DType.F32 || type == DType.F64;
            case NONE -> false;
        };
    }

    /** Returns the result's type, given the last operand's. */
    public DType resultType(DType operand) {
        return switch (this) {
            case EQ, NE, LT, LE -> DType.BOOL;
            case ABS, REAL, IMAG -> operand.realType();
            case COMPLEX -> operand == DType.F32 ? DType.C64 : DType.C128;
            default -> operand;
        };
    }

    /** Tells whether floats get an approximation, within 4 ulp, rather than a correctly rounded result. */
    public boolean isElementary() {
        return compareTo(EXP) >= 0 && compareTo(POW) <= 0;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
