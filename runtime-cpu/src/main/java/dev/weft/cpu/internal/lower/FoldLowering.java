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

    private Expr extremeByKey(Combiner combiner, Expr x) {
        Expr extreme = exprs.reduce(combiner, OrderKeys.key(exprs, combiner, x));
        Expr ofEmptyRow = OrderKeys.key(exprs, combiner, exprs.constant(combiner.identity(F32)));
        return OrderKeys.value(exprs, exprs.apply(combiner.fn(), extreme, ofEmptyRow));
    }
}
