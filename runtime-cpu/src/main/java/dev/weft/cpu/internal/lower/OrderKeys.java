package dev.weft.cpu.internal.lower;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I32;

import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Exprs;

/**
 * Integers that order as f32 values do. Java's float maximum takes five dependent instructions to handle NaN and signed
 * zeros, where the integer one takes one.
 */
public final class OrderKeys {
    private OrderKeys() {}

    /** Returns the key of a value, under which a NaN wins a maximum or a minimum. */
    static Expr key(Exprs exprs, Combiner combiner, Expr x) {
        Expr winner = exprs.constant(I32, combiner == Combiner.MAX ? Integer.MAX_VALUE : Integer.MIN_VALUE);
        return exprs.where(exprs.apply(Fn.NE, x, x), winner, keyOfNumber(exprs, x));
    }

    /** Returns the key of a value, under which a NaN is beyond the infinity of its sign. */
    public static Expr keyOfNumber(Exprs exprs, Expr x) {
        return reorder(exprs, exprs.bitcast(x, I32));
    }

    static Expr value(Exprs exprs, Expr key) {
        return exprs.bitcast(reorder(exprs, key), F32);
    }

    /** Maps sign-and-magnitude to two's complement order, and back. */
    private static Expr reorder(Exprs exprs, Expr bits) {
        Expr negative = exprs.apply(Fn.SHIFT_RIGHT, bits, exprs.constant(I32, Integer.SIZE - 1));
        return exprs.apply(Fn.XOR, bits, exprs.apply(Fn.AND, negative, exprs.constant(I32, Integer.MAX_VALUE)));
    }
}
