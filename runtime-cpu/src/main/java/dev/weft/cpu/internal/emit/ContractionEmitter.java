package dev.weft.cpu.internal.emit;

import dev.weft.cpu.internal.launch.Workload;
import dev.weft.cpu.internal.sweep.KernelClass;
import dev.weft.cpu.internal.sweep.Sweep.Range;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;

/** Emits a contraction: the fetches of its two operands, and its epilogue. */
final class ContractionEmitter {

    private ContractionEmitter() {}

    static Workload emit(KernelClass owner, ContractionKernel kernel) {
        Lines lines = new Lines(owner, kernel.accumulator(), kernel.batch(), Range.ALIGNED);
        lines.fetch("Left", kernel.left(), kernel.m(), kernel.k());
        lines.fetch("Right", kernel.right(), kernel.n(), kernel.k());

        lines.finish(kernel, kernel.m(), kernel.n());

        Size sums = Var.count(kernel.batch())
                .times(kernel.m().extent())
                .times(kernel.n().extent());
        // A multiply-add from registers takes half the time of an addition in a sweep.
        return Workload.ofElements(sums, kernel.k().extent().floorDiv(2).plus(Costs.perElement(kernel)));
    }
}
