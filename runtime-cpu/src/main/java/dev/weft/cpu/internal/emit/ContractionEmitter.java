package dev.weft.cpu.internal.emit;

import dev.weft.cpu.internal.emit.sweep.KernelClass;
import dev.weft.cpu.internal.launch.Workload;
import dev.weft.cpu.internal.lower.ConvolutionSweeps;
import dev.weft.cpu.internal.lower.Costs;
import dev.weft.cpu.internal.lower.LineSweeps;
import dev.weft.cpu.internal.lower.OperandLines;
import dev.weft.cpu.internal.lower.Sweep;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.ConvolutionKernel;

/** Emits a contraction or a convolution: the fetches of its two operands, and its epilogue. */
final class ContractionEmitter {
    private ContractionEmitter() {}

    static Workload emit(KernelClass owner, ContractionKernel kernel) {
        LineSweeps sweeps = LineSweeps.of(owner, kernel.accumulator(), kernel.batch(), Sweep.Range.ALIGNED);
        LineEmitter lines = new LineEmitter(owner, sweeps);
        lines.fetchLeft(OperandLines.of(kernel.left(), kernel.m(), kernel.k()));
        lines.fetch("Right", OperandLines.of(kernel.right(), kernel.n(), kernel.k()));
        lines.finish(sweeps.finish(kernel, kernel.m(), kernel.n()), kernel.m());
        return Costs.of(kernel);
    }

    static Workload emit(KernelClass owner, ConvolutionKernel kernel) {
        ConvolutionSweeps convolution = new ConvolutionSweeps(kernel);
        LineSweeps sweeps = convolution.lines(owner);
        LineEmitter lines = new LineEmitter(owner, sweeps);
        lines.fetch("Left", convolution.pixels());
        lines.fetch("Right", convolution.weights());
        lines.finish(sweeps.finish(kernel, kernel.x(), kernel.n()), kernel.x());
        return Costs.of(kernel);
    }
}
