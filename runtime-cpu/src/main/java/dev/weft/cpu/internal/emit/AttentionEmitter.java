package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.CodeBlock;
import dev.weft.array.DType;
import dev.weft.cpu.internal.emit.Replacing.Slot;
import dev.weft.cpu.internal.launch.Workload;
import dev.weft.cpu.internal.lower.OrderKeys;
import dev.weft.cpu.internal.math.ElementaryFunctions;
import dev.weft.cpu.internal.sweep.JavaTypes;
import dev.weft.cpu.internal.sweep.KernelClass;
import dev.weft.cpu.internal.sweep.Sweep;
import dev.weft.cpu.internal.sweep.Sweep.Fold;
import dev.weft.cpu.internal.sweep.Sweep.Range;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.AttentionKernel;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Exprs;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Rewriter;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.List;

/** Emits attention: the fetches of its operands, the steps of an online softmax on one line, and its epilogue. */
final class AttentionEmitter {
    private static final int SOFTMAX_COST = 32;

    /** What a query's sweeps cost to set up, however few keys there are. */
    private static final int QUERY_COST = 4000;

    private final KernelClass owner;
    private final AttentionKernel kernel;
    private final DType type;
    private final Lines lines;
    private final Exprs exprs = new Exprs();

    /** Carries the scalar argument of a step. */
    private final Slot argument;

    private AttentionEmitter(KernelClass owner, AttentionKernel kernel) {
        this.owner = owner;
        this.kernel = kernel;
        this.type = kernel.accumulator();
        this.lines = new Lines(owner, type, kernel.batch(), causalRange());
        this.argument = new Slot(owner.scratchBuffer("argument", type, 1), Index.ZERO);
    }

    static Workload emit(KernelClass owner, AttentionKernel kernel) {
        new AttentionEmitter(owner, kernel).emit();
        Size perKey = kernel.d().extent().plus(kernel.e().extent()).floorDiv(2).plus(SOFTMAX_COST);
        return Workload.ofBlocks(
                Var.count(kernel.batch()).times(kernel.m().extent()),
                kernel.n().extent().times(perKey).plus(QUERY_COST));
    }

    private void emit() {
        lines.fetch("Left", kernel.query(), kernel.m(), kernel.d(), true);
        lines.fetch("Keys", kernel.key(), kernel.n(), kernel.d());
        lines.fetch("Values", kernel.value(), kernel.e(), kernel.n());
        score();
        weigh();
        rescale();
        lines.finish(kernel, kernel.m(), kernel.e());
    }

    private void score() {
        Slot slot = lines.element(kernel.n());
        Expr score = exprs.apply(
                Fn.MUL, slot.load(exprs), exprs.constant(type, kernel.options().scale()));
        if (!kernel.mask().form().equals(new Form.Constant(0))) {
            score = exprs.apply(Fn.ADD, score, new Rewriter(exprs).rewrite(kernel.mask()));
        }
        // A NaN need not become the peak, as its own weight spoils the row.
        Expr ordered = type == DType.F32 ? OrderKeys.keyOfNumber(exprs, score) : score;
        Fold peak = new Fold(Combiner.MAX, ordered, owner.field("peak", ordered.dtype()));
        Sweep sweep = new Sweep(kernel.n(), List.of(slot.store(score)), List.of(peak), causalRange());
        owner.override(lines.method("score", kernel.m(), sweep, reset(peak))
                .returns(double.class)
                .addStatement(type == DType.F32 ? "return fromOrderKey(peak)" : "return peak"));
    }

    private void weigh() {
        Var n = kernel.n();
        Expr weight = ElementaryFunctions.softmaxWeight(
                exprs, exprs.apply(Fn.SUB, lines.element(n).load(exprs), argument.load(exprs)));
        Var origin = owner.newVariable("weightsOrigin");
        Slot slot = new Slot(
                owner.inheritedBuffer("weights", type), Index.of(origin).plus(Index.of(n)));
        Fold total = new Fold(Combiner.SUM, weight, owner.field("total", DType.F64));
        CodeBlock first = passArgument("shift").toBuilder()
                .add(reset(total))
                .addStatement("$L = weightsAt - from", owner.variable(origin))
                .build();
        owner.override(lines.method(
                        "weigh",
                        kernel.m(),
                        new Sweep(n, List.of(slot.store(weight)), List.of(total), causalRange()),
                        first)
                .addParameter(double.class, "shift")
                .addParameter(int.class, "weightsAt")
                .returns(double.class)
                .addStatement("return total"));
    }

    private void rescale() {
        Slot slot = lines.element(kernel.e());
        Expr scaled = exprs.apply(Fn.MUL, slot.load(exprs), argument.load(exprs));
        Sweep sweep = new Sweep(kernel.e(), List.of(slot.store(scaled)), Range.ALIGNED);
        owner.override(lines.method("rescale", kernel.m(), sweep, passArgument("factor"))
                .addParameter(double.class, "factor"));
    }

    /** A causal line of scores ends at its query, and one of keys or values at a task's last query. */
    private Range causalRange() {
        return kernel.options().causal() ? Range.ANY : Range.ALIGNED;
    }

    private CodeBlock passArgument(String name) {
        return CodeBlock.builder()
                .addStatement("$L[0] = ($L) $L", owner.array(argument.buffer()), JavaTypes.primitive(type), name)
                .build();
    }

    private static CodeBlock reset(Fold fold) {
        DType values = fold.value().dtype();
        return CodeBlock.builder()
                .addStatement(
                        "$L = $L",
                        fold.field(),
                        JavaTypes.literal(values, fold.combiner().identity(values)))
                .build();
    }
}
