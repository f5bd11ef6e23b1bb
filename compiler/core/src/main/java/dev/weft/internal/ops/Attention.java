package dev.weft.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.AttentionOperands;
import dev.weft.internal.graph.AttentionOperands.KeyRange;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Fits queries, keys, values and a mask to the attention primitive. */
public final class Attention {
    private static final int HEADS = -3;

    private Attention() {}

    /**
     * Which keys a query sees. All that is given applies.
     *
     * @param mask true where a query may see a key, or floats to add to the scores
     * @param range as {@link KeyRanges} makes it
     */
    public record Visibility(
            @Nullable Node mask, boolean causal, @Nullable KeyRange<Node> range) {}

    /**
     * Attends with queries [..., heads, lq, d] over keys [..., heads, lk, d] and values [..., heads, lk, dv].
     *
     * @param scale the factor on the scores; null means {@code 1 / sqrt(d)}
     */
    public static Node attend(
            GraphBuilder b, Node queries, Node keys, Node values, Visibility visible, @Nullable Double scale) {
        return attend(b, List.of(queries, keys, values), visible, scale, b::add);
    }

    /** Attends with queries, keys and values, by a function that records the primitive or something in its place. */
    public static Node attend(
            GraphBuilder b,
            List<Node> matrices,
            Visibility visible,
            @Nullable Double scale,
            BiFunction<Op.Attention, List<Node>, Node> primitive) {
        Node queries = matrices.get(0);
        Node keys = matrices.get(1);
        Node values = matrices.get(2);
        Types.requireFloat("attention", queries);
        Types.requireSame("attention", queries, keys);
        Types.requireSame("attention", queries, values);
        Supplier<String> context = () -> "attention: queries " + queries.shape() + ", keys " + keys.shape()
                + " and values " + values.shape() + " do not fit. They must be [..., lq, d], [..., lk, d] and"
                + " [..., lk, dv], and the heads of keys and values must divide those of the queries.";
        if (queries.rank() < 2 || keys.rank() < 2 || values.rank() < 2) {
            throw new InvalidInputException(context.get());
        }
        Size width = queries.dim(-1);
        Node q = scale == null && !width.isConstant() ? overRootOfWidth(b, queries) : queries;
        Node k = b.coerce(keys, keys.rank() - 1, width, context);
        Node v = b.coerce(values, values.rank() - 2, keys.dim(-2), context);
        AttentionOperands<Node> operands =
                broadcast(b, List.of(q, shareHeads(b, k, q), shareHeads(b, v, q)), visible, context);
        double factor =
                scale != null ? scale : width.isConstant() ? 1 / Math.sqrt((double) Math.max(1, width.constant())) : 1;
        Op.Attention op = new Op.Attention(factor, visible.causal(), true);
        Optional<Size> group =
                groupSize(k, q).filter(size -> !size.is(1) && groupSize(v, q).equals(Optional.of(size)));
        return group.isPresent() && visible.range() != null && !visible.causal()
                ? attendInGroups(
                        b, folded -> primitive.apply(op, folded), operands, List.of(k, v), group.get(), context)
                : primitive.apply(op, operands.toList());
    }

    private static AttentionOperands<Node> broadcast(
            GraphBuilder b, List<Node> matrices, Visibility visible, Supplier<String> context) {
        List<Size> batch = Broadcasting.common(
                b, matrices.stream().map(MatrixProducts::batchOf).toList());
        List<Node> fitted = matrices.stream()
                .map(x -> MatrixProducts.toBatch(b, x, batch, context))
                .toList();
        Node queries = fitted.get(0);
        List<Size> rows = Axes.append(batch, List.of(queries.dim(-2)));
        Node mask = visible.mask();
        if (mask != null) {
            mask = Broadcasting.to(
                    b,
                    "attention mask",
                    additive(b, mask, queries),
                    Axes.append(rows, List.of(fitted.get(1).dim(-2))));
        }
        UnaryOperator<Node> column = bound ->
                Reshaping.unsqueeze(b, Broadcasting.to(b, "attention's range of keys", bound, rows), rows.size());
        KeyRange<Node> range = visible.range();
        if (range != null) {
            range = new KeyRange<>(column.apply(range.first()), column.apply(range.end()));
        }
        return new AttentionOperands<>(queries, fitted.get(1), fitted.get(2), mask, range);
    }

    /**
     * Makes the heads of a group rows of one head, so that a kernel reads each key once for all of them. The rows of one
     * query come together, as they usually see the same keys.
     *
     * @param shared the keys and the values, with one head for each group
     */
    private static Node attendInGroups(
            GraphBuilder b,
            Function<List<Node>, Node> primitive,
            AttentionOperands<Node> operands,
            List<Node> shared,
            Size group,
            Supplier<String> context) {
        Node queries = operands.queries();
        int heads = queries.rank() + HEADS;
        Size groups = queries.dim(heads).floorDiv(group);
        Size length = queries.dim(-2);
        List<Size> batch = Axes.with(MatrixProducts.batchOf(queries), heads, groups);
        List<Node> folded = new ArrayList<>(operands.toList());
        folded.replaceAll(x -> {
            Node split = b.reshape(x, Axes.splice(x.shape(), heads, List.of(groups, group)));
            return b.reshape(
                    b.swapAxes(split, heads + 1, heads + 2),
                    Axes.append(batch, List.of(x.dim(-2).times(group), x.dim(-1))));
        });
        folded.set(1, MatrixProducts.toBatch(b, shared.get(0), batch, context));
        folded.set(2, MatrixProducts.toBatch(b, shared.get(1), batch, context));
        Size width = operands.values().dim(-1);
        Node result = b.reshape(primitive.apply(folded), Axes.append(batch, List.of(length, group, width)));
        return b.reshape(b.swapAxes(result, heads + 1, heads + 2), Axes.with(queries.shape(), heads + 2, width));
    }

    /** The primitive's scale is a constant, so a dynamic width scales the queries instead. */
    private static Node overRootOfWidth(GraphBuilder b, Node queries) {
        return Types.widened(
                b,
                "attention",
                queries,
                wide -> Elementwise.binary(
                        b, "attention", Fn.DIV, wide, b.map(Fn.SQRT, Creation.size(b, wide.dim(-1), wide.dtype()))));
    }

    /** Repeats each head for its group of query heads, as a view. */
    private static Node shareHeads(GraphBuilder b, Node x, Node queries) {
        return groupSize(x, queries)
                .filter(group -> !x.dim(HEADS).is(1))
                .map(group -> Reshaping.repeatEach(b, x, x.rank() + HEADS, group))
                .orElse(x);
    }

    /** Returns how many query heads share each head of the keys or the values, if that is a constant. */
    private static Optional<Size> groupSize(Node x, Node queries) {
        return x.rank() < -HEADS || queries.rank() < -HEADS
                ? Optional.empty()
                : queries.dim(HEADS).divideExactly(x.dim(HEADS)).filter(size -> size.isConstant() && !size.is(0));
    }

    private static Node additive(GraphBuilder b, Node mask, Node queries) {
        if (mask.dtype() != DType.BOOL) {
            Types.require("attention", mask, mask.dtype() == queries.dtype(), "a mask of bool or " + queries.dtype());
            return mask;
        }
        Node visible = b.constant(NdArray.scalar(queries.dtype(), 0L));
        Node hidden = b.constant(NdArray.scalar(queries.dtype(), Double.NEGATIVE_INFINITY));
        return Elementwise.where(b, "attention", mask, visible, hidden);
    }
}
