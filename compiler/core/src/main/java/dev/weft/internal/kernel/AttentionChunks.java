package dev.weft.internal.kernel;

import dev.weft.array.DType;
import dev.weft.internal.graph.AttentionOperands.KeyRange;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.RowSplitter.Temporary;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Attention with each query's range of keys cut into chunks, which gives a few queries work for many threads. The cuts follow the
 * range as a run finds it, so they need no sizes.
 *
 * @param parts takes the chunk as a further batch, and stores its mean of the values, its largest score and its total weight
 * @param join weighs those means, and runs the original's stores
 * @param temporary the one buffer between them
 */
public record AttentionChunks(AttentionKernel parts, RowKernel join, Temporary temporary) {
    /** Chunks are multiples of this, which keeps them to whole tiles of keys. */
    private static final int GRAIN = 64;

    private static final int STORED_PRODUCTS = 3;

    /**
     * Cuts a scheduled kernel that has a range.
     *
     * @param slots how many buffers it takes
     * @param chunks a power of two. The last ones are empty where a range is short.
     * @param shortest the fewest keys that make a chunk, if there are as many
     */
    public static AttentionChunks of(AttentionKernel kernel, int slots, int chunks, int shortest) {
        int unusedId = 1
                + kernel.nests().stream()
                        .flatMap(List::stream)
                        .mapToInt(Var::id)
                        .max()
                        .orElse(0);
        Var chunk = new Var(unusedId, Size.of(chunks));
        List<Var> results = Axes.append(kernel.batch(), List.of(kernel.m(), kernel.e()));
        Size count = Var.count(results);
        Buffer buffer = new Buffer(slots, kernel.accumulator());
        IntFunction<Index> place = product -> Index.of(chunk)
                .plus(Size.of((long) product * chunks))
                .times(count)
                .plus(Layouts.flatten(results));

        Exprs exprs = new Exprs();
        Rewriter copy = new Rewriter(exprs);
        AttentionKernel parts = new AttentionKernel(
                Axes.append(kernel.batch(), List.of(chunk)),
                kernel.m(),
                kernel.n(),
                kernel.d(),
                kernel.e(),
                copy.rewrite(kernel.query()),
                copy.rewrite(kernel.key()),
                copy.rewrite(kernel.value()),
                copy.rewrite(kernel.mask()),
                rangeOfChunk(kernel, exprs, copy, chunk, shortest),
                kernel.options(),
                IntStream.range(0, STORED_PRODUCTS)
                        .mapToObj(product ->
                                new Store(buffer, place.apply(product), exprs.product(buffer.dtype(), product)))
                        .toList());
        RowKernel join = new RowKernel(results, List.of(chunk), joinedStores(kernel, buffer, place), List.of());
        return new AttentionChunks(parts, join, new Temporary(buffer, count.times((long) STORED_PRODUCTS * chunks)));
    }

    private static KeyRange<Expr> rangeOfChunk(
            AttentionKernel kernel, Exprs exprs, Rewriter copy, Var chunk, int shortest) {
        LongFunction<Expr> number = value -> exprs.constant(DType.I64, value);
        Expr keys = exprs.position(DType.I64, Index.of(kernel.n().extent()));
        UnaryOperator<Expr> clamped =
                bound -> exprs.apply(Fn.MIN, exprs.apply(Fn.MAX, copy.rewrite(bound), number.apply(0)), keys);
        KeyRange<Expr> range = Objects.requireNonNull(kernel.range());
        Expr first = clamped.apply(range.first());
        Expr end = clamped.apply(range.end());
        long step = chunk.extent().constant() * GRAIN;
        Expr grains = exprs.apply(
                Fn.SHIFT_RIGHT,
                exprs.apply(Fn.ADD, exprs.apply(Fn.SUB, end, first), number.apply(step - 1)),
                number.apply(Long.numberOfTrailingZeros(step)));
        Expr length = exprs.apply(Fn.MAX, exprs.apply(Fn.MUL, grains, number.apply(GRAIN)), number.apply(shortest));
        Expr from = exprs.apply(Fn.ADD, first, exprs.apply(Fn.MUL, exprs.position(DType.I64, Index.of(chunk)), length));
        return new KeyRange<>(from, exprs.apply(Fn.MIN, exprs.apply(Fn.ADD, from, length), end));
    }

    /** A chunk's share is exactly 1 where the others are empty, so a short range gives the bits that it does uncut. */
    private static List<Store> joinedStores(AttentionKernel kernel, Buffer buffer, IntFunction<Index> place) {
        Exprs exprs = new Exprs();
        DType type = buffer.dtype();
        Expr zero = exprs.constant(type, 0);
        Expr peak = exprs.load(buffer, place.apply(AttentionKernel.PEAK));
        Expr highest = exprs.reduce(Combiner.MAX, peak);
        Expr shift =
                exprs.where(exprs.apply(Fn.EQ, highest, exprs.constant(type, Double.NEGATIVE_INFINITY)), zero, highest);
        Expr weight = exprs.apply(
                Fn.MUL,
                exprs.load(buffer, place.apply(AttentionKernel.TOTAL)),
                exprs.apply(Fn.EXP, exprs.apply(Fn.SUB, peak, shift)));
        Expr total = exprs.reduce(Combiner.SUM, weight);
        Expr share = exprs.apply(
                Fn.DIV, weight, exprs.where(exprs.apply(Fn.EQ, total, zero), exprs.constant(type, 1), total));
        Expr mean = exprs.reduce(Combiner.SUM, exprs.apply(Fn.MUL, share, exprs.load(buffer, place.apply(0))));
        Rewriter joined = new Rewriter(exprs) {
            @Override
            protected Expr expression(Expr expr, List<Expr> operands) {
                return expr.tag() == Form.Tag.PRODUCT ? mean : super.expression(expr, operands);
            }
        };
        return kernel.stores().stream().map(joined::rewrite).toList();
    }
}
