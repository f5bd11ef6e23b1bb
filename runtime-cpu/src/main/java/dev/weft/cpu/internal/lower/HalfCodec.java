package dev.weft.cpu.internal.lower;

import static dev.weft.array.DType.BF16;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.F64;
import static dev.weft.array.DType.I32;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.Expr;

/** Converts between f32 and the bits of 16-bit floats with integer operations, which every JDK vectorises. */
final class HalfCodec {
    private static final int FRACTION_BITS = 23;
    private static final int F16_SHIFT = 13;
    private static final int F16_REBIAS = 112 << FRACTION_BITS;
    private static final int F16_SMALLEST_NORMAL = 113 << FRACTION_BITS;
    private static final int F16_OVERFLOW = 143 << FRACTION_BITS;
    private static final int F16_INFINITY = 0x7c00;
    private static final int F16_NAN = 0x7e00;
    private static final int BF16_NAN = 0x7fc0;
    private static final int SIGN = 0x8000;

    private final MachineOps ops;

    HalfCodec(MachineOps ops) {
        this.ops = ops;
    }

    /** Widens the low 16 bits of an i32. */
    Expr decode(Expr bits, DType type) {
        if (type == BF16) {
            return ops.bitcast(ops.apply(Fn.SHIFT_LEFT, bits, Short.SIZE), F32);
        }
        Expr magnitude = ops.apply(Fn.SHIFT_LEFT, ops.apply(Fn.AND, bits, SIGN - 1), F16_SHIFT);
        Expr normal = ops.apply(Fn.ADD, magnitude, F16_REBIAS);
        // Subtracting the implicit one normalises a subnormal without ever computing on a subnormal f32.
        Expr offsetSubnormal = ops.bitcast(ops.apply(Fn.ADD, magnitude, F16_SMALLEST_NORMAL), F32);
        Expr subnormal = ops.bitcast(ops.apply(Fn.SUB, offsetSubnormal, ops.constant(F32, 0x1p-14)), I32);
        Expr finite = ops.where(ops.apply(Fn.LT, normal, F16_SMALLEST_NORMAL), subnormal, normal);
        Expr unsigned =
                ops.where(ops.apply(Fn.LT, normal, F16_OVERFLOW), finite, ops.apply(Fn.ADD, normal, F16_REBIAS));
        Expr sign = ops.apply(Fn.SHIFT_LEFT, ops.apply(Fn.AND, bits, SIGN), Short.SIZE);
        return ops.bitcast(ops.apply(Fn.OR, unsigned, sign), F32);
    }

    /** Rounds an f32 to nearest even and gives the result in the low 16 bits of an i32. */
    Expr encode(Expr value, DType type) {
        Expr bits = ops.bitcast(value, I32);
        Expr isNaN = ops.apply(Fn.NE, value, value);
        if (type == BF16) {
            return ops.where(isNaN, ops.constant(I32, BF16_NAN), dropRounding(bits, Short.SIZE));
        }
        Expr magnitude = ops.apply(Fn.AND, bits, Integer.MAX_VALUE);
        Expr normal = dropRounding(ops.apply(Fn.SUB, magnitude, F16_REBIAS), F16_SHIFT);
        // One half's last place is that of a subnormal f16, so adding it makes the hardware round.
        Expr half = ops.constant(F32, 0.5);
        Expr aligned = ops.bitcast(ops.apply(Fn.ADD, ops.bitcast(magnitude, F32), half), I32);
        Expr subnormal = ops.apply(Fn.SUB, aligned, Float.floatToRawIntBits(0.5f));
        Expr finite = ops.where(ops.apply(Fn.LT, magnitude, F16_SMALLEST_NORMAL), subnormal, normal);
        Expr unsigned = ops.where(isNaN, ops.constant(I32, F16_NAN), ops.apply(Fn.MIN, finite, F16_INFINITY));
        return ops.apply(Fn.OR, unsigned, ops.apply(Fn.AND, ops.apply(Fn.SHIFT_RIGHT, bits, Short.SIZE), SIGN));
    }

    /**
     * Converts any number to an f32 that rounds to 16 bits as the number itself would. An inexact result is made odd,
     * so that it never looks like a tie.
     */
    Expr toF32ForRounding(Expr x) {
        if (x.dtype() == F32) {
            return x;
        }
        Expr wide = ops.cast(x.dtype().isInteger() && x.dtype().bits() == Long.SIZE ? toOdd53Bits(x) : x, F64);
        Expr nearest = ops.cast(wide, F32);
        Expr magnitude = ops.apply(Fn.ABS, wide);
        Expr rounded = ops.apply(Fn.ABS, ops.cast(nearest, F64));
        Expr bits = ops.bitcast(nearest, I32);
        Expr truncated = ops.where(ops.apply(Fn.LT, magnitude, rounded), ops.apply(Fn.SUB, bits, 1), bits);
        return ops.bitcast(ops.where(ops.apply(Fn.EQ, magnitude, rounded), bits, ops.apply(Fn.OR, truncated, 1)), F32);
    }

    private Expr toOdd53Bits(Expr x) {
        long lost = 0x7ff;
        Expr sticky = ops.apply(Fn.ADD, ops.apply(Fn.AND, x, lost), lost);
        Expr odd = ops.apply(Fn.AND, ops.apply(Fn.OR, x, sticky), ~lost);
        return ops.where(ops.apply(Fn.EQ, ops.apply(Fn.SHIFT_RIGHT, ops.apply(Fn.ABS, x), 53), 0), x, odd);
    }

    private Expr dropRounding(Expr bits, int dropped) {
        Expr lowestKept = ops.apply(Fn.AND, ops.apply(Fn.SHIFT_RIGHT, bits, dropped), 1);
        Expr biased = ops.apply(Fn.ADD, ops.apply(Fn.ADD, bits, (1 << (dropped - 1)) - 1), lowestKept);
        return ops.apply(Fn.SHIFT_RIGHT, biased, dropped);
    }
}
