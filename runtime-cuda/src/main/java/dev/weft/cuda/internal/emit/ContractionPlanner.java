package dev.weft.cuda.internal.emit;

import dev.weft.array.DType;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Exprs;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Rewriter;
import dev.weft.internal.kernel.RowKernel;
import dev.weft.internal.kernel.Store;
import dev.weft.internal.kernel.Var;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses among the few ways to run a contraction, from its sizes alone, so that results repeat. */
final class ContractionPlanner {
    private static final int LARGE_TILE = 128;
    private static final int MEDIUM_TILE = 64;
    private static final int SMALL_TILE = 32;

    /** A large tile has no registers left for a blocked sum, nor room for many copies of a long epilogue. */
    private static final int LARGE_TILE_MOST_STEPS = 4096;

    private static final int LARGE_TILE_MOST_EXPRESSIONS = 64;

    /** With this few rows or columns, an operand is hardly reused and most of a tile would be padding. */
    private static final int THIN = 4;

    private record Choice(int tile, boolean blocked) {}

    private static final Choice ROWS = new Choice(0, false);

    private final ContractionKernel kernel;
    private final @Nullable List<Expr> halves;
    private final boolean allowsLargeTile;
    private final List<CudaStreamingEmitter> streams;
    private final Map<Choice, Emitter> emitters = new ConcurrentHashMap<>();

    ContractionPlanner(ContractionKernel original, int architecture) {
        kernel = withContiguousColumns(original);
        halves = TensorCoreMultiplier.halves(kernel.operands(), architecture).orElse(null);
        allowsLargeTile = kernel.accumulator().bytes() == Integer.BYTES
                && kernel.expressions().size() <= LARGE_TILE_MOST_EXPRESSIONS;
        streams = Stream.of(kernel, swapped(kernel))
                .flatMap(product ->
                        StreamLayout.of(product)
                                .map(layout -> new CudaStreamingEmitter(product, layout, THIN))
                                .stream())
                .toList();
    }

    Emitter emitterFor(LaunchSizes sizes) {
        for (CudaStreamingEmitter stream : streams) {
            if (stream.rows(sizes) <= THIN) {
                return stream;
            }
        }
        return emitters.computeIfAbsent(choose(sizes), this::create);
    }

    private Choice choose(LaunchSizes sizes) {
        long m = sizes.value(kernel.m().extent());
        long n = sizes.value(kernel.n().extent());
        long k = sizes.value(kernel.k().extent());
        long batch = sizes.count(kernel.batch());
        if (Math.min(m, n) <= THIN || kernel.k().extent().is(0)) {
            return ROWS;
        }
        Predicate<Integer> fills = tile -> Math.min(m, n) > tile / 2
                && (double) batch * Counts.ceilDiv(m, tile) * Counts.ceilDiv(n, tile) >= Emitter.ENOUGH_BLOCKS;
        if (allowsLargeTile && k <= LARGE_TILE_MOST_STEPS && fills.test(LARGE_TILE)) {
            return new Choice(LARGE_TILE, false);
        }
        boolean isShort = kernel.k().extent().isConstant() && k <= CudaContractionEmitter.SUM_BLOCK;
        return new Choice(
                halves != null || fills.test(MEDIUM_TILE) ? MEDIUM_TILE : SMALL_TILE,
                kernel.accumulator() == DType.F32 && !isShort);
    }

    private Emitter create(Choice choice) {
        if (choice.equals(ROWS)) {
            return new RowPlanner(asRowKernel()).forAnySizes();
        }
        if (halves != null) {
            // The drift of the longest unblocked sum is well below the last place of a 16-bit result.
            boolean rounds = !kernel.stores().stream()
                    .allMatch(store -> store.buffer().dtype().isHalf());
            TileMultiplier multiplier = new TensorCoreMultiplier(halves.get(0).dtype(), choice.tile(), rounds);
            return new CudaContractionEmitter(kernel, halves, multiplier, choice.blocked());
        }
        TileMultiplier multiplier = new RegisterMultiplier(kernel.accumulator(), choice.tile());
        return new CudaContractionEmitter(kernel, kernel.operands(), multiplier, choice.blocked());
    }

    /** Makes each result a row whose columns are the steps of {@code k}. */
    private RowKernel asRowKernel() {
        Rewriter rewriter = new Rewriter(new Exprs()) {
            @Override
            protected Expr expression(Expr expr, List<Expr> operands) {
                return expr.tag() == Form.Tag.PRODUCT
                        ? exprs.reduce(
                                Combiner.SUM, exprs.apply(Fn.MUL, rewrite(kernel.left()), rewrite(kernel.right())))
                        : super.expression(expr, operands);
            }
        };
        List<Var> rows = new ArrayList<>(kernel.batch());
        rows.addAll(List.of(kernel.m(), kernel.n()));
        List<Store> stores = kernel.stores().stream().map(rewriter::rewrite).toList();
        return new RowKernel(rows, List.of(kernel.k()), stores, List.of());
    }

    /** Swaps the operands if the result is contiguous along {@code m}, since threads store runs along {@code n}. */
    private static ContractionKernel withContiguousColumns(ContractionKernel kernel) {
        List<GlobalAccess> stores = kernel.stores().stream()
                .map(store -> new GlobalAccess(store.buffer(), store.index()))
                .toList();
        if (GlobalAccess.waste(stores, kernel.n()) <= GlobalAccess.waste(stores, kernel.m())
                || kernel.m().extent().is(1)) {
            return kernel;
        }
        return swapped(kernel);
    }

    private static ContractionKernel swapped(ContractionKernel kernel) {
        return new ContractionKernel(
                kernel.batch(), kernel.n(), kernel.m(), kernel.k(), kernel.right(), kernel.left(), kernel.stores());
    }
}
