package dev.weft.cpu.internal.step;

import dev.weft.array.DType;
import dev.weft.cpu.internal.lower.AttentionSweeps;
import dev.weft.cpu.internal.lower.OperandLines;
import dev.weft.cpu.internal.lower.PlainOperand;
import dev.weft.cpu.internal.product.AttentionLaunch;
import dev.weft.cpu.internal.product.ProductSize;
import dev.weft.internal.backend.PreparedStep;
import dev.weft.internal.kernel.AttentionKernel;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** An attention kernel, in one launch. */
final class AttentionStep extends KernelStep {
    private final AttentionKernel kernel;
    private final ProductOperand queries;
    private final FactorOperand keys;
    private final FactorOperand values;

    /** Keys or values, as they are fetched and as they are stored. */
    private record FactorOperand(
            ProductOperand fetched,
            DType storedType,
            @Nullable PlainOperand stored) {
        static FactorOperand of(OperandLines operand) {
            OperandLines lines = AttentionSweeps.stored(operand);
            PlainOperand stored = lines.plain()
                    .filter(plain -> operand.operand().dtype() == DType.F32
                            && !lines.alongDepth()
                            && plain.lines().equals(lines.across().extent()))
                    .orElse(null);
            return new FactorOperand(ProductOperand.of(operand), lines.operand().dtype(), stored);
        }

        AttentionLaunch.FactorSource source(ToLongFunction<String> sizes) {
            return new AttentionLaunch.FactorSource(
                    fetched.layout(sizes),
                    stored == null ? null : new AttentionLaunch.StoredFactor(storedType, stored.evaluate(sizes)));
        }
    }

    static PreparedStep of(AttentionKernel kernel, StepContext context) {
        return kernel.range() == null ? new AttentionStep(kernel, context) : new RangedAttentionStep(kernel, context);
    }

    AttentionStep(AttentionKernel kernel, StepContext context) {
        super(context.forms(kernel), context);
        this.kernel = kernel;
        this.queries = ProductOperand.of(AttentionSweeps.queries(kernel));
        this.keys = FactorOperand.of(AttentionSweeps.keys(kernel));
        this.values = FactorOperand.of(AttentionSweeps.values(kernel));
    }

    @Override
    Work work(long[] arguments, ToLongFunction<String> sizes) {
        ProductSize scores = sizeOf(kernel.batch(), kernel.m(), kernel.n(), kernel.d(), sizes);
        AttentionLaunch.SizedAttention problem = new AttentionLaunch.SizedAttention(
                kernel.accumulator(),
                kernel.options(),
                kernel.range() != null,
                scores,
                (int) kernel.e().extent().constant(),
                queries.layout(sizes),
                keys.source(sizes),
                values.source(sizes));
        Launcher launcher = (form, threads, routines) -> new AttentionLaunch(
                form, arguments, threads, problem, context.cache().target(), routines);
        return new Work(arguments, launcher, scores.sums(), (double) scores.depth());
    }
}
