package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.CodeBlock;
import dev.weft.cpu.internal.launch.Workload;
import dev.weft.cpu.internal.sweep.KernelClass;
import dev.weft.cpu.internal.sweep.Sweep;
import dev.weft.cpu.internal.sweep.Sweep.Range;
import dev.weft.cpu.internal.sweep.SweepWriter;
import dev.weft.internal.kernel.PointwiseKernel;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;

/** Emits a pointwise kernel: one sweep, in tiles if an operand is transposed. */
final class PointwiseEmitter {

    private final KernelClass owner;
    private final PointwiseKernel kernel;
    private final Loops loops;
    private final Var axis;

    private PointwiseEmitter(KernelClass owner, PointwiseKernel kernel) {
        this.owner = owner;
        this.kernel = kernel;
        this.loops = new Loops(owner);
        this.axis = new Axes(kernel.expressions(), kernel.stores()).best(kernel.loops());
    }

    static Workload emit(KernelClass owner, PointwiseKernel kernel) {
        PointwiseEmitter emitter = new PointwiseEmitter(owner, kernel);
        return TransposingEmitter.emit(owner, kernel, emitter.axis).orElseGet(emitter::emitLines);
    }

    private Workload emitLines() {
        String sweep = SweepWriter.write(owner, "compute", new Sweep(axis, kernel.stores(), Range.ALIGNED));
        CodeBlock line = Loops.call(sweep, "start", "end");
        loops.runAlong(
                kernel.loops(),
                axis,
                false,
                Interior.of(kernel, axis)
                        .map(interior -> either(interior, line))
                        .orElse(line));
        return Workload.ofElements(Var.count(kernel.loops()), Size.of(Costs.perElement(kernel)));
    }

    private CodeBlock either(Interior interior, CodeBlock border) {
        Sweep sweep =
                new Sweep(axis, kernel.stores().stream().map(interior::rewrite).toList(), Range.ALIGNED);
        return CodeBlock.builder()
                .beginControlFlow("if ($L)", interior.condition(owner))
                .add(Loops.call(SweepWriter.write(owner, "computeInterior", sweep), "start", "end"))
                .nextControlFlow("else")
                .add(border)
                .endControlFlow()
                .build();
    }
}
