package dev.weft.cpu.internal.lower;

import dev.weft.array.DType;
import dev.weft.cpu.internal.lower.Replacing.Slot;
import dev.weft.cpu.internal.lower.Sweep.Range;
import dev.weft.cpu.internal.math.ElementaryFunctions;
import dev.weft.cpu.internal.product.AttentionWorker;
import dev.weft.cpu.internal.product.Blocking;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.AttentionKernel;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Exprs;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Rewriter;
import dev.weft.internal.kernel.Store;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The steps of an online softmax on a query's line.
 *
 * @param row which of the lines that a tier takes together the current one is
 * @param argument holds the one number that a step is given for each of them
 * @param weights where {@link #weigh} writes, with {@code weightsOrigin} as the place of the first key
 * @param column the loop of {@link #weigh}, which may pass the last key
 */
public record AttentionSweeps(
        AttentionKernel kernel,
        LineSweeps lines,
        Index row,
        Buffer argument,
        Buffer weights,
        Var weightsOrigin,
        Var column,
        Buffer firstKeys,
        Buffer endKeys) {
    public static AttentionSweeps of(AttentionKernel kernel, KernelScope scope, Index row) {
        DType type = kernel.accumulator();
        // A causal line of scores ends at its query, and one of keys or values at a task's last query.
        Range range = kernel.options().causal() || kernel.range() != null ? Range.ANY : Range.ALIGNED;
        return new AttentionSweeps(
                kernel,
                LineSweeps.of(scope, type, kernel.batch(), range),
                row,
                scope.scratchBuffer("argument", type, Blocking.GROUP),
                scope.inheritedBuffer("weights", type),
                scope.newVariable("weightsOrigin"),
                scope.newLoop("column", Size.of(Blocking.MAX_DEPTH)),
                scope.inheritedBuffer("firstKeys", DType.I64),
                scope.inheritedBuffer("endKeys", DType.I64));
    }

    public static OperandLines queries(AttentionKernel kernel) {
        return OperandLines.alongDepth(kernel.query(), kernel.m(), kernel.d());
    }

    public static OperandLines keys(AttentionKernel kernel) {
        return OperandLines.of(kernel.key(), kernel.n(), kernel.d());
    }

    public static OperandLines values(AttentionKernel kernel) {
        return OperandLines.of(kernel.value(), kernel.e(), kernel.n());
    }

    /** Returns the lines of the buffer behind an operand that only widens 16-bit floats, and otherwise the operand's own. */
    public static OperandLines stored(OperandLines lines) {
        Expr operand = lines.operand();
        boolean widens =
                operand.tag() == Form.Tag.CAST && operand.operand(0).dtype().isHalf();
        return widens ? new OperandLines(operand.operand(0), lines.across(), lines.along(), lines.alongDepth()) : lines;
    }

    /** Scales and masks the products in place, and folds their largest: in f32, as an {@linkplain OrderKeys order key}. */
    public Sweep score() {
        Exprs exprs = new Exprs();
        DType type = kernel.accumulator();
        Slot slot = sum(kernel.n());
        Expr score = exprs.apply(
                Fn.MUL, slot.load(exprs), exprs.constant(type, kernel.options().scale()));
        if (!kernel.mask().form().equals(new Form.Constant(0))) {
            score = exprs.apply(Fn.ADD, score, new Rewriter(exprs).rewrite(kernel.mask()));
        }
        // A NaN need not become the peak, as its own weight spoils the row.
        Expr ordered = type == DType.F32 ? OrderKeys.keyOfNumber(exprs, score) : score;
        Sweep.Fold peak = new Sweep.Fold(Combiner.MAX, ordered, "peak");
        return new Sweep(kernel.n(), List.of(slot.store(score)), List.of(peak), lines.fetched());
    }

    /** Writes the exponential of each score less the argument, and folds their sum. */
    public Sweep weigh() {
        Exprs exprs = new Exprs();
        Expr shortfall = exprs.apply(Fn.SUB, sum(column).load(exprs), exprs.load(argument, row));
        Expr weight = ElementaryFunctions.softmaxWeight(exprs, shortfall);
        Store store = new Store(
                weights,
                Index.of(weightsOrigin).plus(Index.of(column)).plus(row.times(Size.of(Blocking.LEFT_PITCH))),
                weight);
        return new Sweep(column, List.of(store), List.of(new Sweep.Fold(Combiner.SUM, weight, "total")), Range.ALIGNED);
    }

    /** Multiplies the weighted sums by the argument. */
    public Sweep rescale() {
        Exprs exprs = new Exprs();
        Slot slot = sum(kernel.e());
        Expr scaled = exprs.apply(Fn.MUL, slot.load(exprs), exprs.load(argument, row));
        return new Sweep(kernel.e(), List.of(slot.store(scaled)), Range.ALIGNED);
    }

    /** Writes each query's range of keys to the worker's arrays, where the first query is at the line's origin. */
    public Optional<Sweep> ranges() {
        Index place = lines.element(kernel.m()).index();
        return Optional.ofNullable(kernel.range())
                .map(range -> new Sweep(
                        kernel.m(),
                        List.of(new Store(firstKeys, place, range.first()), new Store(endKeys, place, range.end())),
                        Range.ANY));
    }

    public Sweep finish() {
        Index start = Index.of(lines.origin()).plus(Index.of(kernel.m()).times(Size.of(Blocking.SUMS_PITCH)));
        int width = (int) kernel.e().extent().constant();
        Map<Expr, Slot> products = new HashMap<>();
        for (Expr expr : kernel.expressions()) {
            if (expr.form() instanceof Form.Product product) {
                Index place = product.number() == 0
                        ? Index.of(kernel.e())
                        : Index.of(Size.of(AttentionWorker.statisticAt(width, product.number())));
                products.put(expr, new Slot(lines.line(), start.plus(place)));
            }
        }
        return new Sweep(kernel.e(), new Replacing(products).rewriteAll(kernel.stores()), Range.ALIGNED);
    }

    private Slot sum(Var along) {
        return new Slot(lines.line(), lines.element(along).index().plus(row.times(Size.of(Blocking.SUMS_PITCH))));
    }
}
