package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.CodeBlock;
import dev.weft.cpu.internal.emit.sweep.IndexPrinter;
import dev.weft.cpu.internal.emit.sweep.KernelClass;
import dev.weft.cpu.internal.emit.sweep.SweepWriter;
import dev.weft.cpu.internal.launch.Workload;
import dev.weft.cpu.internal.lower.Costs;
import dev.weft.cpu.internal.lower.Nests;
import dev.weft.cpu.internal.lower.Sweep;
import dev.weft.cpu.internal.lower.Sweep.Range;
import dev.weft.cpu.internal.lower.SweepCosts;
import dev.weft.internal.kernel.PointwiseKernel;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Optional;

/** Emits a pointwise kernel: one sweep, in tiles if an operand is transposed. */
final class PointwiseEmitter {

    /** With fewer lines, threads would have too few to share. */
    private static final int FEWEST_LINES = 32;

    /** A sheet goes down its lines again for each vector, so they should stay in the cache meanwhile. */
    private static final int SHEET_LINES = 32;

    private final KernelClass owner;
    private final PointwiseKernel kernel;
    private final Loops loops;
    private final Var axis;

    private PointwiseEmitter(KernelClass owner, PointwiseKernel kernel) {
        this.owner = owner;
        this.kernel = kernel;
        this.loops = new Loops(owner);
        this.axis = new SweepCosts(kernel.expressions(), kernel.stores()).best(kernel.loops());
    }

    static Workload emit(KernelClass owner, PointwiseKernel kernel) {
        PointwiseEmitter emitter = new PointwiseEmitter(owner, kernel);
        return TransposingEmitter.emit(owner, kernel, emitter.axis)
                .or(emitter::emitSheets)
                .orElseGet(emitter::emitLines);
    }

    private Optional<Workload> emitSheets() {
        List<Var> outer = Nests.without(kernel.loops(), axis);
        if (Costs.guess(Var.count(outer)) < FEWEST_LINES) {
            return Optional.empty();
        }
        Var down = outer.get(outer.size() - 1);
        Optional<Interior> interior = Interior.of(kernel, axis).filter(inside -> inside.isAffineIn(down));
        Sweep sweep = interior.map(this::sweepInside).orElseGet(this::sweep);
        return SweepWriter.writeSheet(owner, "computeSheet", sweep, down, false).map(name -> {
            CodeBlock sheet = Loops.callSheet(name, "0L", IndexPrinter.print(axis.extent()));
            loops.runLines(
                    outer,
                    SHEET_LINES,
                    interior.map(inside -> either(inside, down, sheet)).orElse(sheet));
            return Workload.ofBlocks(Var.count(outer), axis.extent().times(Costs.perElement(kernel)));
        });
    }

    private CodeBlock either(Interior interior, Var down, CodeBlock sheet) {
        CodeBlock border = Loops.callOverAll(SweepWriter.write(owner, "compute", sweep()), axis);
        return CodeBlock.builder()
                .add(interior.cutLines(owner, down))
                .add(interior.choose(owner, sheet, Loops.eachLine(owner.variable(down), border)))
                .build();
    }

    private Sweep sweep() {
        return new Sweep(axis, kernel.stores(), Range.ALIGNED);
    }

    private Sweep sweepInside(Interior interior) {
        return new Sweep(axis, kernel.stores().stream().map(interior::rewrite).toList(), Range.ALIGNED);
    }

    private Workload emitLines() {
        String sweep = SweepWriter.write(owner, "compute", sweep());
        CodeBlock line = Loops.call(sweep, "start", "end");
        loops.runAlong(
                kernel.loops(),
                axis,
                false,
                TableReadAhead.beforeLine(owner, kernel, axis).toBuilder()
                        .add(Interior.of(kernel, axis)
                                .map(interior -> either(interior, line))
                                .orElse(line))
                        .build());
        return Workload.ofElements(Var.count(kernel.loops()), Size.of(Costs.perElement(kernel)));
    }

    private CodeBlock either(Interior interior, CodeBlock border) {
        String inside = SweepWriter.write(owner, "computeInterior", sweepInside(interior));
        return interior.choose(owner, Loops.call(inside, "start", "end"), border);
    }
}
