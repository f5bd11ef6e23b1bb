package dev.weft.cpu.internal.lower;

import static dev.weft.array.DType.BOOL;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I32;
import static dev.weft.array.DType.I64;
import static dev.weft.array.DType.U32;
import static dev.weft.array.DType.U64;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Exprs;
import dev.weft.internal.kernel.Form;
import java.util.List;

/**
 * Builds operations on booleans and on 32-bit and 64-bit numbers from those that Java and its vectors have.
 *
 * <p>In the result, booleans meet only AND, OR and NOT, a mask has the width of what it selects, comparisons are signed,
 * and shift counts are within the width.
 */
final class MachineOps {
    private final Exprs exprs;
    private final MaskWidths widths = new MaskWidths();

    MachineOps(Exprs exprs) {
        this.exprs = exprs;
    }

    Expr constant(DType type, long value) {
        return exprs.constant(type, value);
    }

    Expr constant(DType type, double value) {
        return exprs.constant(type, value);
    }

    Expr bitcast(Expr x, DType type) {
        return exprs.bitcast(x, type);
    }

    Expr apply(Fn fn, Expr x, long constant) {
        return apply(fn, x, constant(x.dtype(), constant));
    }

    Expr apply(Fn fn, Expr... operands) {
        return apply(fn, List.of(operands));
    }

    Expr apply(Fn fn, List<Expr> operands) {
        Expr x = operands.get(0);
        Expr y = operands.get(operands.size() - 1);
        DType type = y.dtype();
        if (fn == Fn.WHERE) {
            return where(x, operands.get(1), y);
        } else if (type == BOOL) {
            return logic(fn, x, y);
        } else if (fn == Fn.SHIFT_LEFT || fn == Fn.SHIFT_RIGHT) {
            return shift(fn, x, y);
        } else if (type.isUnsigned()) {
            return unsigned(fn, operands, x, y);
        } else if (fn == Fn.ABS && type == I64) {
            return where(apply(Fn.LT, x, 0), apply(Fn.NEG, x), x);
        }
        return exprs.apply(fn, operands);
    }

    Expr where(Expr condition, Expr whenTrue, Expr whenFalse) {
        if (whenTrue.dtype() == BOOL) {
            return apply(Fn.OR, apply(Fn.AND, condition, whenTrue), apply(Fn.AND, apply(Fn.NOT, condition), whenFalse));
        }
        return exprs.where(atWidth(condition, whenTrue.dtype().bits()), whenTrue, whenFalse);
    }

    Expr clamp(Expr x, long least, long greatest) {
        return apply(Fn.MIN, apply(Fn.MAX, x, least), greatest);
    }

    Expr cast(Expr x, DType target) {
        DType source = x.dtype();
        if (source == target) {
            return x;
        } else if (target == BOOL) {
            return apply(Fn.NE, x, 0);
        } else if (source == BOOL) {
            return where(x, constant(target, 1), constant(target, 0));
        } else if (source.isInteger() && target.isInteger() && source.bits() == target.bits()) {
            return bitcast(x, target);
        } else if (source.isFloat() && target == U32) {
            return cast(clamp(cast(x, I64), 0, 0xffff_ffffL), U32);
        } else if (source == U32 && target == F32) {
            // Both halves convert exactly, so the sum is the only rounding.
            Expr high = cast(bitcast(apply(Fn.SHIFT_RIGHT, x, Short.SIZE), I32), F32);
            Expr low = cast(bitcast(apply(Fn.AND, x, 0xffff), I32), F32);
            return apply(Fn.ADD, apply(Fn.MUL, high, 1 << Short.SIZE), low);
        }
        return exprs.cast(x, target);
    }

    private Expr logic(Fn fn, Expr x, Expr y) {
        return switch (fn) {
            case NOT -> exprs.apply(Fn.NOT, x);
            case AND, MIN -> aligned(Fn.AND, x, y);
            case OR, MAX -> aligned(Fn.OR, x, y);
            case XOR, NE -> apply(Fn.AND, apply(Fn.OR, x, y), apply(Fn.NOT, apply(Fn.AND, x, y)));
            case EQ -> apply(Fn.NOT, apply(Fn.XOR, x, y));
            case LT -> apply(Fn.AND, apply(Fn.NOT, x), y);
            case LE -> apply(Fn.OR, apply(Fn.NOT, x), y);
            default -> throw new IllegalArgumentException(fn + " of booleans");
        };
    }

    private Expr aligned(Fn fn, Expr x, Expr y) {
        int width = Math.max(widths.of(x), widths.of(y));
        return exprs.apply(fn, atWidth(x, width), atWidth(y, width));
    }

    /** Passes a mask of the other width through a cast, which runs as scalar code. */
    private Expr atWidth(Expr condition, int width) {
        int actual = widths.of(condition);
        if (actual == width || actual == MaskWidths.ANY) {
            return condition;
        }
        return apply(Fn.NE, exprs.cast(condition, width == Long.SIZE ? I64 : I32), 0);
    }

    private Expr shift(Fn fn, Expr x, Expr count) {
        DType type = x.dtype();
        int last = type.bits() - 1;
        if (count.tag() == Form.Tag.CONSTANT && count.longValue() >= 0 && count.longValue() <= last) {
            return exprs.apply(fn, x, count);
        }
        Expr inRange = apply(Fn.EQ, apply(Fn.AND, count, ~last), 0);
        Expr shifted = exprs.apply(fn, x, apply(Fn.AND, count, last));
        boolean keepsSign = fn == Fn.SHIFT_RIGHT && !type.isUnsigned();
        return where(inRange, shifted, keepsSign ? apply(fn, x, last) : constant(type, 0));
    }

    private Expr unsigned(Fn fn, List<Expr> operands, Expr x, Expr y) {
        return switch (fn) {
            case ABS -> x;
            case LT, LE -> exprs.apply(fn, inSignedOrder(x), inSignedOrder(y));
            case MAX -> where(apply(Fn.LT, x, y), y, x);
            case MIN -> where(apply(Fn.LT, x, y), x, y);
            case DIV, FLOOR_DIV, MOD, FMOD, POW ->
                x.dtype() == U64 ? exprs.apply(fn, operands) : cast(apply(fn, cast(x, I64), cast(y, I64)), U32);
            default -> exprs.apply(fn, operands);
        };
    }

    private Expr inSignedOrder(Expr x) {
        DType signed = x.dtype() == U32 ? I32 : I64;
        return apply(Fn.XOR, bitcast(x, signed), 1L << (signed.bits() - 1));
    }
}
