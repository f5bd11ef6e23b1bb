package dev.weft.cpu.internal.lower;

import static dev.weft.array.DType.BOOL;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I32;
import static dev.weft.array.DType.I64;

import dev.weft.array.DType;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Exprs;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Rewriter;
import dev.weft.internal.kernel.RowKernel;
import java.util.List;

/** Leaves a row kernel with reductions and scans of i32, i64, f32 and f64 alone. */
public final class FoldLowering extends Rewriter {
    private FoldLowering() {
        super(new Exprs());
    }

    public static RowKernel lower(RowKernel kernel) {
        return (RowKernel) new FoldLowering().rewrite(kernel, kernel.nests());
    }

    @Override
    protected Expr expression(Expr expr, List<Expr> operands) {
        if (expr.tag() != Form.Tag.REDUCE && expr.tag() != Form.Tag.SCAN) {
            return super.expression(expr, operands);
        }
        Expr x = operands.get(0);
        DType type = x.dtype();
        Combiner combiner = expr.combiner();
        boolean ordering = combiner == Combiner.MAX || combiner == Combiner.MIN;
        if (type == F32 && ordering && expr.tag() == Form.Tag.REDUCE) {
            return extremeByKey(combiner, x);
        }
        if (type.isFloat()) {
            return fold(expr, x);
        }
        DType wide = type.bits() == Long.SIZE ? I64 : I32;
        if (ordering && type.isUnsigned() && type.bits() == wide.bits()) {
            Expr sign = exprs.constant(wide, 1L << (wide.bits() - 1));
            return exprs.cast(
                    exprs.apply(Fn.XOR, fold(expr, exprs.apply(Fn.XOR, exprs.cast(x, wide), sign)), sign), type);
        }
        Expr folded = fold(expr, exprs.cast(x, wide));
        if (ordering && (type == BOOL || type.bits() < wide.bits())) {
            // An empty row must give the narrow type's identity.
            folded = exprs.apply(
                    combiner.fn(),
                    folded,
                    exprs.constant(wide, combiner.identity(type).getLong(0)));
        }
        return exprs.cast(folded, type);
    }

    private Expr fold(Expr model, Expr x) {
        return exprs.copy(model, List.of(x), this::rewrite, this::buffer);
    }

    /**
     * Reduces integers that order as the floats do. Java's float maximum takes five dependent instructions to handle NaN
     * and signed zeros, where the integer one takes one.
     */
    private Expr extremeByKey(Combiner combiner, Expr x) {
        Expr winner = exprs.constant(I32, combiner == Combiner.MAX ? Integer.MAX_VALUE : Integer.MIN_VALUE);
        Expr key = exprs.where(exprs.apply(Fn.NE, x, x), winner, reorder(exprs.bitcast(x, I32)));
        Expr identity = reorder(exprs.bitcast(exprs.constant(combiner.identity(F32)), I32));
        return exprs.bitcast(reorder(exprs.apply(combiner.fn(), exprs.reduce(combiner, key), identity)), F32);
    }

    /** Maps sign-and-magnitude to two's complement order, and back. */
    private Expr reorder(Expr bits) {
        Expr negative = exprs.apply(Fn.SHIFT_RIGHT, bits, exprs.constant(I32, Integer.SIZE - 1));
        return exprs.apply(Fn.XOR, bits, exprs.apply(Fn.AND, negative, exprs.constant(I32, Integer.MAX_VALUE)));
    }
}
