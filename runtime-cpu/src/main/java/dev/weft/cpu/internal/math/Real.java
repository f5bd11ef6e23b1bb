package dev.weft.cpu.internal.math;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Exprs;

/** A float expression with arithmetic as methods, so that an algorithm reads like its formula. */
record Real(Exprs exprs, Expr expr) {
    DType dtype() {
        return expr.dtype();
    }

    /** Returns whichever number belongs to this width. */
    double pick(double forF32, double forF64) {
        return dtype() == DType.F32 ? forF32 : forF64;
    }

    int fractionBits() {
        return dtype() == DType.F32 ? 23 : 52;
    }

    int exponentBias() {
        return dtype() == DType.F32 ? Float.MAX_EXPONENT : Double.MAX_EXPONENT;
    }

    /**
     * Returns a number whose neighbours are integers. Adding it rounds a small value to an integer, which then stands
     * in the sum's lowest bits: a conversion without the cast, which the JIT does not always vectorise.
     */
    double shifter() {
        return Math.scalb(1.5, fractionBits());
    }

    Real constant(double value) {
        return new Real(exprs, exprs.constant(dtype(), value));
    }

    Real plus(Real other) {
        return apply(Fn.ADD, expr, other.expr);
    }

    Real plus(double other) {
        return plus(constant(other));
    }

    Real minus(Real other) {
        return apply(Fn.SUB, expr, other.expr);
    }

    Real minus(double other) {
        return minus(constant(other));
    }

    /** Returns {@code minuend - this}. */
    Real subtractedFrom(double minuend) {
        return constant(minuend).minus(this);
    }

    Real times(Real other) {
        return apply(Fn.MUL, expr, other.expr);
    }

    Real times(double other) {
        return times(constant(other));
    }

    Real over(Real divisor) {
        return apply(Fn.DIV, expr, divisor.expr);
    }

    /** Returns {@code this * factor + addend}. */
    Real fma(Real factor, Real addend) {
        return apply(Fn.FMA, expr, factor.expr, addend.expr);
    }

    Real fma(double factor, Real addend) {
        return fma(constant(factor), addend);
    }

    Real fma(Real factor, double addend) {
        return fma(factor, constant(addend));
    }

    Real fma(double factor, double addend) {
        return fma(constant(factor), constant(addend));
    }

    Real squared() {
        return times(this);
    }

    Real sqrt() {
        return apply(Fn.SQRT, expr);
    }

    Real abs() {
        return apply(Fn.ABS, expr);
    }

    Real negate() {
        return apply(Fn.NEG, expr);
    }

    /** Evaluates a polynomial at this value, by Horner's rule. */
    Real polynomial(Coefficients polynomial) {
        return polynomial(polynomial.of(dtype()));
    }

    Real polynomial(double[] coefficients) {
        Real sum = constant(coefficients[coefficients.length - 1]);
        for (int i = coefficients.length - 2; i >= 0; i--) {
            sum = sum.fma(this, coefficients[i]);
        }
        return sum;
    }

    /** Returns {@code x + x^3 P(x^2)} for this x. The leading term is exact, so only the last rounding counts in full. */
    Real oddSeries(Coefficients polynomial) {
        return times(squared()).fma(squared().polynomial(polynomial), this);
    }

    /** Returns the negative of this value where the other's sign bit is set. */
    Real timesSignOf(Real other) {
        return bits().xor(other.bits().and(1L << (dtype().bits() - 1))).asReal();
    }

    /** NaN stays NaN, here and in {@link #atLeast}. Java's own minimum costs several more instructions. */
    Real atMost(double bound) {
        return isAbove(bound).choose(constant(bound), this);
    }

    Real atLeast(double bound) {
        return isBelow(bound).choose(constant(bound), this);
    }

    Condition isBelow(Real other) {
        return new Condition(exprs.apply(Fn.LT, expr, other.expr));
    }

    Condition isBelow(double other) {
        return isBelow(constant(other));
    }

    Condition isAbove(double other) {
        return constant(other).isBelow(this);
    }

    Condition is(double other) {
        return new Condition(exprs.apply(Fn.EQ, expr, constant(other).expr));
    }

    Bits bits() {
        return new Bits(exprs, exprs.bitcast(expr, dtype() == DType.F32 ? DType.U32 : DType.U64));
    }

    /** Returns the bits of a number in this width. */
    long bitsOf(double value) {
        return dtype() == DType.F32 ? Float.floatToRawIntBits((float) value) : Double.doubleToRawLongBits(value);
    }

    private Real apply(Fn fn, Expr... operands) {
        return new Real(exprs, exprs.apply(fn, operands));
    }

    /** A comparison of floats. No function compares integers: turning such a mask into a float one is slow on JDK 17. */
    record Condition(Expr expr) {
        Real choose(Real whenTrue, Real whenFalse) {
            return new Real(whenTrue.exprs, whenTrue.exprs.where(expr, whenTrue.expr, whenFalse.expr));
        }
    }
}
