package dev.weft.cpu.internal.step;

import dev.weft.cpu.internal.lower.ConvolutionChoice;
import dev.weft.cpu.internal.lower.ConvolutionSweeps;
import dev.weft.cpu.internal.product.Contraction;
import dev.weft.cpu.internal.product.OperandLayout;
import dev.weft.cpu.internal.product.ProductSize;
import dev.weft.cpu.internal.product.SizedConvolution;
import dev.weft.internal.kernel.ConvolutionKernel;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Var;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A convolution. Its filters are the right operand of a matrix product that never runs, so that they are packed, shared and kept
 * narrow just as any other weights are.
 */
final class ConvolutionStep extends KernelStep {
    /** How many times as fast as a direct sum Winograd's is, roughly. */
    private static final int SAVING = 3;

    private final ConvolutionKernel kernel;
    private final ProductOperand pixels;
    private final Set<Integer> otherSlots;
    private final @Nullable ContractionStep filters;

    ConvolutionStep(ConvolutionKernel kernel, StepContext context) {
        super(context.forms(kernel), context);
        this.kernel = kernel;
        this.pixels = ProductOperand.of(new ConvolutionSweeps(kernel).pixels());
        this.otherSlots = otherSlots(kernel);
        this.filters = null;
    }

    private ConvolutionStep(ConvolutionStep model, ContractionStep filters) {
        super(model.forms, model.context);
        this.kernel = model.kernel;
        this.pixels = model.pixels;
        this.otherSlots = model.otherSlots;
        this.filters = filters;
    }

    /** Returns the buffers that the kernel reads for anything but its filters. */
    static Set<Integer> otherSlots(ConvolutionKernel kernel) {
        List<Expr> roots = new ArrayList<>(List.of(kernel.pixel()));
        kernel.stores().forEach(store -> roots.addAll(store.dependencies()));
        return Set.copyOf(ConstantOperand.slotsOf(ConstantOperand.loads(Expr.postOrder(roots))));
    }

    /** Takes the filters from the step of their product. */
    ConvolutionStep with(ContractionStep product) {
        return new ConvolutionStep(this, product);
    }

    @Override
    Work work(long[] arguments, ToLongFunction<String> sizes) {
        ConvolutionKernel.Source source = kernel.source();
        SizedConvolution.Method method = ConvolutionChoice.method(kernel);
        ProductSize size = new ProductSize(
                1, 1, kernel.n().extent().constant(), kernel.k().extent().constant());
        OperandLayout weights =
                ProductOperand.of(new ConvolutionSweeps(kernel).weights()).layout(sizes);
        OperandLayout image = pixels.layout(sizes);
        SizedConvolution convolution = new SizedConvolution(
                method,
                kernel.stencil(),
                Var.count(kernel.batch()).evaluate(sizes),
                plane(source.y(), source.x(), sizes),
                plane(kernel.y(), kernel.x(), sizes),
                (int) source.channel().extent().constant(),
                image.runs(),
                new Contraction(
                        context.blockings(kernel.accumulator()).apply(size.columns()),
                        size,
                        image,
                        weights,
                        filters == null ? null : filters.held()));
        return new Work(
                arguments,
                (form, threads, routines) -> convolution.launch(form, arguments, threads, routines),
                convolution.sums(),
                (double) size.depth() / (method == SizedConvolution.Method.WINOGRAD ? SAVING : 1));
    }

    @Override
    public boolean readsConstant(int position) {
        return filters == null || filters.readsConstant(position) || otherSlots.contains(position);
    }

    private static SizedConvolution.Plane plane(Var y, Var x, ToLongFunction<String> sizes) {
        return new SizedConvolution.Plane(y.extent().evaluate(sizes), x.extent().evaluate(sizes));
    }
}
