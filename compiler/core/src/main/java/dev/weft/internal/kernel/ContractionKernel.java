package dev.weft.internal.kernel;

import dev.weft.array.DType;
import java.util.List;

/**
 * For each batch, {@code m} and {@code n}, sums {@code left * right} over {@code k} and runs the stores, which see the
 * sum as {@link Form.Product}.
 *
 * <p>The left operand does not depend on {@code n}, nor the right on {@code m}. Both have the accumulator's type, which
 * is f32, f64, i32 or i64. An operand with 16-bit floats in memory is a cast of such a value.
 */
public record ContractionKernel(List<Var> batch, Var m, Var n, Var k, Expr left, Expr right, List<Store> stores)
        implements Kernel {
    public static ContractionKernel of(List<List<Var>> nests, List<Expr> operands, List<Store> stores) {
        return new ContractionKernel(
                nests.get(0),
                nests.get(1).get(0),
                nests.get(2).get(0),
                nests.get(3).get(0),
                operands.get(0),
                operands.get(1),
                stores);
    }

    public DType accumulator() {
        return left.dtype();
    }

    @Override
    public Shape shape() {
        return Shape.CONTRACTION;
    }

    @Override
    public List<List<Var>> nests() {
        return List.of(batch, List.of(m), List.of(n), List.of(k));
    }

    @Override
    public List<Expr> operands() {
        return List.of(left, right);
    }

    @Override
    public Kernel with(List<List<Var>> nests, List<Expr> operands, List<Store> newStores) {
        return of(nests, operands, newStores);
    }
}
