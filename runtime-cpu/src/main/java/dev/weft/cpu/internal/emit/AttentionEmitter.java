package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import dev.weft.array.DType;
import dev.weft.cpu.internal.emit.sweep.JavaTypes;
import dev.weft.cpu.internal.emit.sweep.KernelClass;
import dev.weft.cpu.internal.emit.sweep.SweepWriter;
import dev.weft.cpu.internal.launch.Workload;
import dev.weft.cpu.internal.lower.AttentionSweeps;
import dev.weft.cpu.internal.lower.Costs;
import dev.weft.cpu.internal.lower.OperandLines;
import dev.weft.internal.kernel.AttentionKernel;
import dev.weft.internal.kernel.Index;

/** Emits attention: the fetches of its operands, the steps of an online softmax on one line, and its epilogue. */
final class AttentionEmitter {
    private final KernelClass owner;
    private final AttentionKernel kernel;
    private final AttentionSweeps sweeps;
    private final LineEmitter lines;

    private AttentionEmitter(KernelClass owner, AttentionKernel kernel) {
        this.owner = owner;
        this.kernel = kernel;
        this.sweeps = AttentionSweeps.of(kernel, owner, Index.ZERO);
        this.lines = new LineEmitter(owner, sweeps.lines());
    }

    static Workload emit(KernelClass owner, AttentionKernel kernel) {
        new AttentionEmitter(owner, kernel).emit();
        return Costs.of(kernel);
    }

    private void emit() {
        lines.fetch("Left", AttentionSweeps.queries(kernel));
        OperandLines keys = AttentionSweeps.keys(kernel);
        OperandLines values = AttentionSweeps.values(kernel);
        lines.fetch("Keys", keys, AttentionSweeps.stored(keys));
        lines.fetch("Values", values, AttentionSweeps.stored(values));
        sweeps.ranges()
                .ifPresent(ranges -> owner.override(MethodSpec.methodBuilder("fetchRanges")
                        .addParameter(long.class, "query")
                        .addParameter(int.class, "count")
                        .addStatement(
                                "$L = -query", owner.variable(sweeps.lines().origin()))
                        .addStatement("$L(query, query + count)", SweepWriter.write(owner, "rangesLine", ranges))));
        owner.override(lines.method("score", kernel.m(), sweeps.score(), CodeBlock.of(""))
                .returns(double.class)
                .addStatement(kernel.accumulator() == DType.F32 ? "return fromOrderKey(peak)" : "return peak"));
        CodeBlock beforeWeighing = passArgument("shift")
                .addStatement("$L = weightsAt - from", owner.variable(sweeps.weightsOrigin()))
                .build();
        owner.override(lines.method("weigh", kernel.m(), sweeps.weigh(), beforeWeighing)
                .addParameter(double.class, "shift")
                .addParameter(int.class, "weightsAt")
                .returns(double.class)
                .addStatement("return total"));
        owner.override(lines.method(
                        "rescale",
                        kernel.m(),
                        sweeps.rescale(),
                        passArgument("factor").build())
                .addParameter(double.class, "factor"));
        lines.finish(sweeps.finish(), kernel.m());
    }

    private CodeBlock.Builder passArgument(String name) {
        return CodeBlock.builder()
                .addStatement(
                        "$L[0] = ($L) $L",
                        owner.array(sweeps.argument()),
                        JavaTypes.primitive(kernel.accumulator()),
                        name);
    }
}
