package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.CodeBlock;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.cpu.internal.emit.Replacing.Slot;
import dev.weft.cpu.internal.launch.Worker;
import dev.weft.cpu.internal.launch.Workload;
import dev.weft.cpu.internal.sweep.IndexPrinter;
import dev.weft.cpu.internal.sweep.JavaTypes;
import dev.weft.cpu.internal.sweep.KernelClass;
import dev.weft.cpu.internal.sweep.Sweep;
import dev.weft.cpu.internal.sweep.Sweep.Range;
import dev.weft.cpu.internal.sweep.SweepWriter;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Exprs;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Rewriter;
import dev.weft.internal.kernel.RowKernel;
import dev.weft.internal.kernel.Store;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Emits a row kernel whose neighbouring rows lie side by side in memory: it sweeps across a strip of rows for each
 * column, with an accumulator for each row in a scratch array.
 */
final class ColumnEmitter {
    /** After this many additions, f32 sums move into f64 ones, which bounds their error. */
    private static final int BLOCK = 128;

    /** One sweep takes several columns if they are this cheap together: memory serves several streams faster than one. */
    private static final int EXPRESSIONS_PER_SWEEP = 32;

    private static final int MOST_COLUMNS_PER_SWEEP = 8;

    /** Where a reduction or scan accumulates, and where a blocked sum has the total of its finished blocks. */
    private record Accumulator(Slot running, Slot finished) {}

    private final KernelClass owner;
    private final RowKernel kernel;
    private final Loops loops;
    private final Var axis;
    private final Var first;
    private final Set<Expr> perElement;
    private final Map<Expr, Slot> kept = new HashMap<>();
    private final CodeBlock.Builder code = CodeBlock.builder();
    private final List<CodeBlock> flushes = new ArrayList<>();

    private ColumnEmitter(KernelClass owner, RowKernel kernel, Var axis) {
        this.owner = owner;
        this.kernel = kernel;
        this.loops = new Loops(owner);
        this.axis = axis;
        this.first = owner.newVariable("firstRow");
        this.perElement = RowCaches.varyingWithColumns(kernel);
    }

    static Workload emit(KernelClass owner, RowKernel kernel, Var axis) {
        new ColumnEmitter(owner, kernel, axis).emit();
        return Workload.ofStreams(
                Var.count(kernel.rows()), Var.count(kernel.columns()).plus(1).times(Costs.perElement(kernel)));
    }

    private void emit() {
        code.addStatement("$L = start", owner.variable(first)).addStatement("int rows = (int) (end - start)");
        kernel.passes().forEach(this::reduce);
        if (!kernel.elementStores().isEmpty()) {
            storeElements();
        }
        if (!kernel.rowStores().isEmpty()) {
            code.add(sweep("storeRows", new Replacing(kept).rewriteAll(kernel.rowStores())));
        }
        loops.runAlong(kernel.rows(), axis, true, code.build());
    }

    private void reduce(List<Expr> reductions) {
        hoist(reductions.stream().map(reduction -> reduction.operand(0)).toList());
        Replacing earlier = new Replacing(kept);
        List<Store> stores = new ArrayList<>();
        for (Expr reduction : reductions) {
            Accumulator accumulator = start(reduction, reduction.combiner().identity(reduction.dtype()));
            stores.add(earlier.accumulate(accumulator.running, reduction, earlier.rewrite(reduction.operand(0))));
            kept.put(reduction, accumulator.finished);
        }
        sweepColumns("reduce", stores, columnsPerSweep(stores));
    }

    private int columnsPerSweep(List<Store> stores) {
        List<Expr> expressions =
                Expr.postOrder(stores.stream().map(Store::value).toList());
        int fitting = Math.min(
                MOST_COLUMNS_PER_SWEEP,
                EXPRESSIONS_PER_SWEEP
                        / Math.max(1, expressions.stream().mapToInt(Costs::of).sum() / 2));
        return (int) Long.highestOneBit(
                Math.max(1, Math.min(fitting, Axes.guess(lastColumn().extent()))));
    }

    private Var lastColumn() {
        return kernel.columns().get(kernel.columns().size() - 1);
    }

    /** Returns an accumulating store that does the work of several neighbouring columns, in their order. */
    private Store overColumns(Store accumulation, int count, Exprs exprs) {
        Expr step = accumulation.value();
        Expr total = new Rewriter(exprs).rewrite(step.operand(0));
        for (int i = 0; i < count; i++) {
            Rewriter shifted = Rewriter.substituting(
                    exprs, Map.of(lastColumn(), Index.of(lastColumn()).plus(Size.of(i))));
            total = exprs.apply(step.form(Form.Apply.class).fn(), total, shifted.rewrite(step.operand(1)));
        }
        return new Store(accumulation.buffer(), accumulation.index(), total);
    }

    private void storeElements() {
        hoist(kernel.elementStores().stream().map(Store::value).toList());
        List<Store> stores = new ArrayList<>();
        Replacing scanning = new Replacing(kept) {
            @Override
            protected Expr expression(Expr expr, List<Expr> operands) {
                if (expr.tag() != Form.Tag.SCAN) {
                    return super.expression(expr, operands);
                }
                Accumulator accumulator = start(expr, RowEmitter.scanStart(expr));
                Store step = accumulate(accumulator.running, expr, operands.get(0));
                stores.add(step);
                return accumulator.finished.equals(accumulator.running)
                        ? step.value()
                        : exprs.apply(Fn.ADD, accumulator.finished.load(exprs), step.value());
            }
        };
        stores.addAll(scanning.rewriteAll(kernel.elementStores()));
        sweepColumns("storeElements", stores, 1);
    }

    /** Computes once per strip what is derived from finished reductions, such as a reciprocal square root. */
    private void hoist(List<Expr> roots) {
        Set<Expr> derived = new LinkedHashSet<>();
        for (Expr expr : Expr.postOrder(roots, perElement::contains)) {
            if (!perElement.contains(expr)
                    && !kept.containsKey(expr)
                    && Expr.postOrder(List.of(expr)).stream().anyMatch(kept::containsKey)) {
                derived.add(expr);
            }
        }
        Replacing earlier = new Replacing(kept);
        List<Store> stores = new ArrayList<>();
        for (Expr expr : derived) {
            Slot slot = newSlot("derived", expr.dtype());
            stores.add(slot.store(earlier.rewrite(expr)));
            kept.put(expr, slot);
        }
        if (!stores.isEmpty()) {
            code.add(sweep("derive", stores));
        }
    }

    private Accumulator start(Expr fold, NdArray value) {
        DType type = fold.dtype();
        DType wide = Sweep.accumulator(fold.combiner(), type);
        Slot running = filled("running", type, value);
        if (wide == type || Var.count(kernel.columns()).isAtMost(Size.of(BLOCK))) {
            return new Accumulator(running, running);
        }
        Slot finished = filled("finished", type, value);
        flushes.add(CodeBlock.of(
                "finishBlock($L, $L, $L, rows)",
                owner.array(running.buffer()),
                owner.array(filled("exact", wide, value).buffer()),
                owner.array(finished.buffer())));
        return new Accumulator(running, finished);
    }

    private Slot filled(String stem, DType type, NdArray value) {
        Slot slot = newSlot(stem, type);
        code.addStatement(
                "$T.fill($L, 0, rows, $L)", Arrays.class, owner.array(slot.buffer()), JavaTypes.literal(type, value));
        return slot;
    }

    private Slot newSlot(String stem, DType type) {
        return new Slot(
                owner.scratchBuffer(stem, type, Worker.STRIP), Index.of(axis).minus(Index.of(first)));
    }

    private void sweepColumns(String purpose, List<Store> stores, int together) {
        Var column = lastColumn();
        CodeBlock.Builder line = CodeBlock.builder().addStatement("$L = 0", owner.variable(column));
        if (together > 1) {
            Exprs exprs = new Exprs();
            line.add(advance(
                    purpose,
                    stores.stream()
                            .map(store -> overColumns(store, together, exprs))
                            .toList(),
                    together));
        }
        if (together == 1 || !column.extent().mod(together).is(0)) {
            line.add(advance(purpose, stores, 1));
        }
        if (!flushes.isEmpty()) {
            code.addStatement("$L = 0", owner.field("additions", DType.I32));
        }
        code.add(loops.nest(Axes.without(kernel.columns(), column), line.build()));
        flushes.forEach(code::addStatement);
        flushes.clear();
    }

    /** Returns a loop that sweeps so many columns at a time, for as long as that many are left. */
    private CodeBlock advance(String purpose, List<Store> stores, int columns) {
        CodeBlock.Builder loop = CodeBlock.builder()
                .beginControlFlow(
                        "for (; $1L + $2L <= $3L; $1L += $2L)",
                        owner.variable(lastColumn()),
                        columns,
                        IndexPrinter.factor(lastColumn().extent()))
                .add(sweep(purpose, stores));
        if (!flushes.isEmpty()) {
            loop.addStatement("$L += $L", owner.field("additions", DType.I32), columns)
                    .beginControlFlow("if (additions >= $L)", BLOCK);
            flushes.forEach(loop::addStatement);
            loop.addStatement("additions = 0").endControlFlow();
        }
        return loop.endControlFlow().build();
    }

    private CodeBlock sweep(String purpose, List<Store> stores) {
        return Loops.call(SweepWriter.write(owner, purpose, new Sweep(axis, stores, Range.ALIGNED)), "start", "end");
    }
}
