package dev.weft.cpu.internal.step;

import dev.weft.cpu.internal.lower.OperandLines;
import dev.weft.cpu.internal.product.Blocking;
import dev.weft.cpu.internal.product.Contraction;
import dev.weft.cpu.internal.product.HeldOperand;
import dev.weft.cpu.internal.product.PackedOperand;
import dev.weft.cpu.internal.product.PackedWeight;
import dev.weft.cpu.internal.product.ProductSize;
import dev.weft.internal.array.ConstantData;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.Expr;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A contraction, with its right operand packed if that is constant. */
final class ContractionStep extends KernelStep {
    private final ContractionKernel kernel;
    private final ProductOperand left;
    private final ProductOperand right;
    private final Set<Integer> rightSlots;
    private final Set<Integer> otherSlots;

    /** A {@link HeldOperand} or a {@link PackedWeight}, which other programs find while this step holds it. */
    private final ConstantData.@Nullable Variant packed;

    ContractionStep(ContractionKernel kernel, StepContext context) {
        super(context.forms(kernel), context);
        this.kernel = kernel;
        this.left = ProductOperand.of(OperandLines.of(kernel.left(), kernel.m(), kernel.k()));
        this.right = ProductOperand.of(OperandLines.of(kernel.right(), kernel.n(), kernel.k()));
        this.rightSlots =
                Set.copyOf(ConstantOperand.slotsOf(ConstantOperand.loads(Expr.postOrder(List.of(kernel.right())))));
        this.otherSlots = Set.copyOf(ConstantOperand.slotsOf(ConstantOperand.otherLoads(kernel)));
        this.packed = null;
    }

    private ContractionStep(ContractionStep model, ConstantData.Variant packed) {
        super(model.forms, model.context);
        this.kernel = model.kernel;
        this.left = model.left;
        this.right = model.right;
        this.rightSlots = model.rightSlots;
        this.otherSlots = model.otherSlots;
        this.packed = packed;
    }

    ContractionKernel kernel() {
        return kernel;
    }

    /** Returns the buffers of the right operand. */
    Set<Integer> rightSlots() {
        return rightSlots;
    }

    /** Returns the buffers that the step reads even when its right operand is packed. */
    Set<Integer> otherSlots() {
        return otherSlots;
    }

    /** Describes the right operand, if it can be packed wherever its buffers are constants. */
    Optional<ConstantOperand> constantRight() {
        return ConstantOperand.of(kernel, left, context.blockings(kernel.accumulator()));
    }

    /** Computes and packs the right operand from among these buffers. It has the same elements at any size. */
    PackedOperand computeRight(PackedOperand.Panels layout, Object[] buffers) {
        Blocking blocking = context.blockings(kernel.accumulator()).apply(layout.columns());
        return PackedOperand.compute(
                layout,
                blocking,
                forms.interpreted(),
                right.alongDepth(),
                forms.interpreted().staticSizes(),
                buffers);
    }

    /** Returns the right operand, if it is constant and there was room for it. */
    @Nullable
    HeldOperand held() {
        return packed instanceof PackedWeight weight ? weight.operand() : (HeldOperand) packed;
    }

    ContractionStep with(ConstantData.Variant packedRight) {
        return new ContractionStep(this, packedRight);
    }

    @Override
    Work work(long[] arguments, ToLongFunction<String> sizes) {
        ProductSize size = sizeOf(kernel.batch(), kernel.m(), kernel.n(), kernel.k(), sizes);
        Contraction product = new Contraction(
                context.blockings(kernel.accumulator()).apply(size.columns()),
                size,
                left.layout(sizes),
                right.layout(sizes),
                held(),
                rightSlots.size() == 1 ? rightSlots.iterator().next() : Contraction.NO_SLOT);
        return new Work(
                arguments,
                (form, threads, routines) -> product.launch(form, arguments, threads, routines),
                size.sums(),
                (double) size.depth());
    }

    @Override
    public boolean readsConstant(int position) {
        return packed == null || otherSlots.contains(position);
    }
}
