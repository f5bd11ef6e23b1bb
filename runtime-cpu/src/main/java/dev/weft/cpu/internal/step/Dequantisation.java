package dev.weft.cpu.internal.step;

import dev.weft.array.DType;
import dev.weft.cpu.internal.product.NarrowWeight;
import dev.weft.cpu.internal.product.PackedWeight;
import dev.weft.cpu.internal.product.WeightCode;
import dev.weft.internal.array.ConstantData;
import dev.weft.internal.array.Elements;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Var;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * A right operand of the form {@code (code - zero) * scale} in f32. The code is a load of a 16-bit float or a byte, and the
 * zero and the scale, either of which may be missing, are the same throughout a column.
 */
record Dequantisation(
        Expr code,
        Var column,
        @Nullable Expr zero,
        @Nullable Expr scale) {
    static Optional<Dequantisation> of(ContractionKernel kernel) {
        Expr rest = kernel.right();
        Expr scale = null;
        Expr zero = null;
        for (int side = 0; side < 2 && scale == null && rest.is(Fn.MUL); side++) {
            if (isPerColumn(rest.operand(side), kernel.k())) {
                scale = rest.operand(side);
                rest = rest.operand(1 - side);
            }
        }
        if (rest.is(Fn.SUB) && isPerColumn(rest.operand(1), kernel.k())) {
            zero = rest.operand(1);
            rest = rest.operand(0);
        }
        Expr code = uncast(rest);
        return rest.dtype() == DType.F32 && code.tag() == Form.Tag.LOAD && WeightCode.exists(code.dtype())
                ? Optional.of(new Dequantisation(code, kernel.n(), zero, scale))
                : Optional.empty();
    }

    /** Joins the packed codes to the zeros and scales, which it reads from among these constants. */
    NarrowWeight apply(PackedWeight codes, Map<Integer, ConstantData> constants) {
        return new NarrowWeight(codes, byColumn(zero, 0, constants), byColumn(scale, 1, constants));
    }

    private IntToDoubleFunction byColumn(
            @Nullable Expr parameter, double missing, Map<Integer, ConstantData> constants) {
        if (parameter == null || !(uncast(parameter).form() instanceof Form.Load load)) {
            double value = parameter == null ? missing : parameter.doubleValue();
            return n -> value;
        }
        ConstantData constant =
                Objects.requireNonNull(constants.get(load.buffer().slot()));
        Object array = constant.read();
        return n ->
                Elements.getDouble(constant.dtype(), array, (int) ConstantOperand.evaluate(load.index(), column, n));
    }

    private static boolean isPerColumn(Expr parameter, Var depth) {
        Expr source = uncast(parameter);
        return parameter.tag() == Form.Tag.CONSTANT
                || (source.form() instanceof Form.Load load
                        && source.dtype().bits() <= Integer.SIZE
                        && load.guards().isEmpty()
                        && source.dependencies().isEmpty()
                        && !load.index().hasLeaf(depth::equals));
    }

    private static Expr uncast(Expr expr) {
        return expr.tag() == Form.Tag.CAST ? expr.operand(0) : expr;
    }
}
