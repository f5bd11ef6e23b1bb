package dev.weft.internal.kernel;

import dev.weft.array.DType;
import dev.weft.internal.graph.AttentionOperands;
import dev.weft.internal.graph.AttentionOperands.KeyRange;
import dev.weft.internal.graph.Op;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * For each batch and query {@code m}: scores each key {@code n} as the sum of {@code query * key} over {@code d}, times
 * the scale, plus {@code mask}; takes the softmax over the keys; and for each {@code e} runs the stores, which see the
 * weighted sum of {@code value} as {@link Form.Product}. The scores are never stored. With no keys, that sum is zero.
 *
 * <p>Beside the batch, the query depends on m and d, the key on n and d, the value on n and e, and the mask on m and n.
 * All four have the accumulator's type, f32 or f64. The extents of d and e are constants of at most 256,
 * or 128 in f64.
 *
 * @param mask a constant zero where the graph has none
 * @param range the keys that each query sees: two i64 values, which depend on the batch and m and may lie outside the keys.
 *     What lies past the ends of all of a batch's ranges does not matter, even if it is NaN.
 */
public record AttentionKernel(
        List<Var> batch,
        Var m,
        Var n,
        Var d,
        Var e,
        Expr query,
        Expr key,
        Expr value,
        Expr mask,
        @Nullable KeyRange<Expr> range,
        Op.Attention options,
        List<Store> stores)
        implements Kernel {

    // The numbers of two further products that stores may see: the query's largest score, and the sum of exp(score -
    // peak).
    public static final int PEAK = 1;
    public static final int TOTAL = 2;

    public static AttentionKernel of(
            List<List<Var>> nests, List<Expr> operands, Op.Attention options, List<Store> stores) {
        return new AttentionKernel(
                nests.get(0),
                nests.get(1).get(0),
                nests.get(2).get(0),
                nests.get(3).get(0),
                nests.get(4).get(0),
                operands.get(0),
                operands.get(1),
                operands.get(2),
                operands.get(3),
                AttentionOperands.of(operands).range(),
                options,
                stores);
    }

    public DType accumulator() {
        return query.dtype();
    }

    @Override
    public Shape shape() {
        return Shape.ATTENTION;
    }

    @Override
    public List<List<Var>> nests() {
        return List.of(batch, List.of(m), List.of(n), List.of(d), List.of(e));
    }

    @Override
    public List<Expr> operands() {
        return new AttentionOperands<>(query, key, value, mask, range).toList();
    }

    @Override
    public Kernel with(List<List<Var>> nests, List<Expr> operands, List<Store> newStores) {
        return of(nests, operands, options, newStores);
    }
}
