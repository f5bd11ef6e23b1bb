package dev.weft.cpu.internal.lower;

import dev.weft.internal.kernel.ConvolutionKernel;
import dev.weft.internal.kernel.Var;
import java.util.ArrayList;
import java.util.List;

/**
 * A convolution as the lines of a product. The left operand's lines are the pixels or the planes of one row of the image, and the epilogue's are
 * those of one row of the result. Both rows are part of the batch.
 */
public record ConvolutionSweeps(ConvolutionKernel kernel) {
    public LineSweeps lines(KernelScope scope) {
        List<Var> batch = new ArrayList<>(List.of(kernel.source().y()));
        batch.addAll(kernel.batch());
        batch.add(kernel.y());
        return LineSweeps.of(scope, kernel.accumulator(), batch, Sweep.Range.ANY);
    }

    public OperandLines pixels() {
        ConvolutionKernel.Source source = kernel.source();
        return ConvolutionChoice.readsPlanes(kernel)
                ? new OperandLines(kernel.pixel(), source.channel(), source.x(), false)
                : OperandLines.alongDepth(kernel.pixel(), source.x(), source.channel());
    }

    public OperandLines weights() {
        return OperandLines.of(kernel.weight(), kernel.n(), kernel.k());
    }
}
