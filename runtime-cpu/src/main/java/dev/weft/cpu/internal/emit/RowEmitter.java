package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.CodeBlock;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.cpu.internal.emit.Replacing.Slot;
import dev.weft.cpu.internal.launch.Workload;
import dev.weft.cpu.internal.sweep.JavaTypes;
import dev.weft.cpu.internal.sweep.KernelClass;
import dev.weft.cpu.internal.sweep.Sweep;
import dev.weft.cpu.internal.sweep.Sweep.Range;
import dev.weft.cpu.internal.sweep.SweepWriter;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Layouts;
import dev.weft.internal.kernel.RowKernel;
import dev.weft.internal.kernel.Store;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Emits a row kernel that takes one row at a time and sweeps along it, once for each pass. */
final class RowEmitter {
    private final KernelClass owner;
    private final RowKernel kernel;
    private final Loops loops;
    private final Var axis;
    private final List<Var> outerColumns;
    private final RowCaches caches;
    private final Map<Expr, Slot> kept = new HashMap<>();
    private final CodeBlock.Builder code = CodeBlock.builder();

    private RowEmitter(KernelClass owner, RowKernel kernel, Var axis) {
        this.owner = owner;
        this.kernel = kernel;
        this.loops = new Loops(owner);
        this.axis = axis;
        this.outerColumns = Axes.without(kernel.columns(), axis);
        this.caches = new RowCaches(kernel);
    }

    static Workload emit(KernelClass owner, RowKernel kernel, Var axis) {
        new RowEmitter(owner, kernel, axis).emit();
        return Workload.ofBlocks(
                Var.count(kernel.rows()), Var.count(kernel.columns()).plus(1).times(Costs.perElement(kernel)));
    }

    /** Returns the value that a scan starts from: unlike 0, -0 changes nothing that it is added to. */
    static NdArray scanStart(Expr scan) {
        boolean floatSum = scan.combiner() == Combiner.SUM && scan.dtype().isFloat();
        return floatSum ? NdArray.scalar(scan.dtype(), -0.0) : scan.combiner().identity(scan.dtype());
    }

    private void emit() {
        List<List<Expr>> passes = kernel.passes();
        for (int pass = 0; pass < passes.size(); pass++) {
            reduce(passes.get(pass), caches.filledBy(pass), pass == 1);
        }
        for (Expr scan : kernel.scans()) {
            start(Sweep.CARRY, scan, scanStart(scan));
        }
        if (!kernel.elementStores().isEmpty()) {
            sweepColumns("storeElements", new Replacing(kept).rewriteAll(kernel.elementStores()), List.of());
        }
        if (!kernel.rowStores().isEmpty()) {
            Var once = owner.newLoop("once", Size.ONE);
            Sweep sweep = new Sweep(once, new Replacing(kept).rewriteAll(kernel.rowStores()), Range.ANY);
            code.add(Loops.callOverAll(SweepWriter.write(owner, "storeRow", sweep), once));
        }
        loops.runEach(kernel.rows(), code.build());
    }

    private void reduce(List<Expr> reductions, List<Expr> cached, boolean second) {
        Replacing earlier = new Replacing(kept);
        List<Sweep.Fold> folds = new ArrayList<>();
        CodeBlock.Builder finish = CodeBlock.builder();
        for (Expr reduction : reductions) {
            DType type = reduction.dtype();
            String running = reduction.combiner() + "SoFar" + kept.size();
            start(running, reduction, reduction.combiner().identity(type));
            folds.add(new Sweep.Fold(reduction.combiner(), earlier.rewrite(reduction.operand(0)), running));
            Buffer total = owner.scratchBuffer("total", type, 1);
            finish.addStatement("$L[0] = ($L) $L", owner.array(total), JavaTypes.primitive(type), running);
            kept.put(reduction, new Slot(total, Index.ZERO));
        }
        List<Store> stores = new ArrayList<>();
        for (Expr value : cached) {
            Slot cache = newCache(value.dtype());
            stores.add(cache.store(earlier.rewrite(value)));
            kept.put(value, cache);
        }
        if (second) {
            new RowReadAhead(owner, kernel, axis).during(folds, code).ifPresent(folds::add);
        }
        sweepColumns("reduce", stores, folds);
        code.add(finish.build());
    }

    private Slot newCache(DType type) {
        Buffer cache = owner.alignedBuffer("row", type, Var.count(kernel.columns()), code);
        List<Var> order = new ArrayList<>(outerColumns);
        order.add(axis);
        return new Slot(cache, Layouts.flatten(order));
    }

    private void start(String field, Expr fold, NdArray value) {
        DType type = Sweep.accumulator(fold.combiner(), fold.dtype());
        code.addStatement("$L = $L", owner.field(field, type), JavaTypes.literal(type, value));
    }

    private void sweepColumns(String purpose, List<Store> stores, List<Sweep.Fold> folds) {
        String sweep = SweepWriter.write(owner, purpose, new Sweep(axis, stores, folds, Range.ALIGNED));
        code.add(loops.nest(outerColumns, Loops.callOverAll(sweep, axis)));
    }
}
