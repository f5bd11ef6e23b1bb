package dev.weft.cpu.internal.math;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Exprs;

/** The bits of a float expression, as an unsigned integer of the same width. */
record Bits(Exprs exprs, Expr expr) {
    Bits plus(long addend) {
        return apply(Fn.ADD, addend);
    }

    Bits and(long mask) {
        return apply(Fn.AND, mask);
    }

    Bits or(long mask) {
        return apply(Fn.OR, mask);
    }

    Bits xor(Bits other) {
        return new Bits(exprs, exprs.apply(Fn.XOR, expr, other.expr));
    }

    Bits shiftLeft(int count) {
        return apply(Fn.SHIFT_LEFT, count);
    }

    Bits shiftRight(int count) {
        return apply(Fn.SHIFT_RIGHT, count);
    }

    Real asReal() {
        return new Real(exprs, exprs.bitcast(expr, expr.dtype() == DType.U32 ? DType.F32 : DType.F64));
    }

    private Bits apply(Fn fn, long constant) {
        return new Bits(exprs, exprs.apply(fn, expr, exprs.constant(expr.dtype(), constant)));
    }
}
