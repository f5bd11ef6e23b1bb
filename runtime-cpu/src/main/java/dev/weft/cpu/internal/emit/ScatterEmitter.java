package dev.weft.cpu.internal.emit;

import dev.weft.cpu.internal.launch.Workload;
import dev.weft.cpu.internal.sweep.KernelClass;
import dev.weft.cpu.internal.sweep.Sweep;
import dev.weft.cpu.internal.sweep.Sweep.Range;
import dev.weft.cpu.internal.sweep.SweepWriter;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Exprs;
import dev.weft.internal.kernel.Rewriter;
import dev.weft.internal.kernel.ScatterKernel;
import dev.weft.internal.kernel.Store;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;

/** Emits a scatter. Threads take different lanes, so no update races and their order is fixed. */
final class ScatterEmitter {
    private ScatterEmitter() {}

    static Workload emit(KernelClass owner, ScatterKernel kernel) {
        Store update = combined(kernel);
        Var sequence = kernel.sequence();
        List<Var> candidates = new ArrayList<>(List.of(sequence));
        candidates.addAll(kernel.lanes());
        Var axis = new Axes(Expr.postOrder(update.dependencies()), List.of(update)).best(candidates);

        boolean inOrder = axis.equals(sequence);
        String sweep = SweepWriter.write(
                owner, "update", new Sweep(axis, List.of(update), inOrder ? Range.SEQUENTIAL : Range.ALIGNED));
        Loops loops = new Loops(owner);
        Size lanes = Var.count(kernel.lanes());
        Size cost = sequence.extent().times(Costs.perElement(kernel));
        if (inOrder) {
            loops.runEach(kernel.lanes(), Loops.callOverAll(sweep, sequence));
            return Workload.ofBlocks(lanes, cost);
        }
        loops.runAlong(kernel.lanes(), axis, false, loops.nest(List.of(sequence), Loops.call(sweep, "start", "end")));
        return Workload.ofStreams(lanes, cost);
    }

    /** The old value is the second operand, so that it is read only after all else is computed. */
    private static Store combined(ScatterKernel kernel) {
        Exprs exprs = new Exprs();
        Store update = new Rewriter(exprs).rewrite(kernel.update());
        if (kernel.combiner() == Combiner.REPLACE) {
            return update;
        }
        Expr old = exprs.load(update.buffer(), update.index());
        return new Store(
                update.buffer(), update.index(), exprs.apply(kernel.combiner().fn(), update.value(), old));
    }
}
