package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.MethodSpec;
import dev.weft.cpu.internal.launch.Workload;
import dev.weft.cpu.internal.sweep.IndexPrinter;
import dev.weft.cpu.internal.sweep.KernelClass;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.List;

/** Emits a contraction: the fetches of its two operands, and its epilogue. */
final class ContractionEmitter {
    private static final int LARGEST_PITCH = 1 << 24;

    private ContractionEmitter() {}

    static Workload emit(KernelClass owner, ContractionKernel kernel) {
        Lines lines = new Lines(owner, kernel.accumulator(), kernel.batch());
        lines.fetch("Left", kernel.left(), kernel.m(), kernel.k());
        lines.fetch("Right", kernel.right(), kernel.n(), kernel.k());
        exposeLeft(owner, kernel);
        lines.finish(kernel, kernel.m(), kernel.n());
        Size sums = Var.count(kernel.batch())
                .times(kernel.m().extent())
                .times(kernel.n().extent());
        // A multiply-add from registers takes half the time of an addition in a sweep.
        return Workload.ofElements(sums, kernel.k().extent().floorDiv(2).plus(Costs.perElement(kernel)));
    }

    /** Lets tiles read the left operand where it lies, if it is a plain matrix. */
    private static void exposeLeft(KernelClass owner, ContractionKernel kernel) {
        if (!(kernel.left().form() instanceof Form.Load load)) {
            return;
        }
        Size pitch = load.index().weight(kernel.m());
        Index corner = load.index().minus(Index.of(kernel.m()).times(pitch)).minus(Index.of(kernel.k()));
        if (!load.guards().isEmpty()
                || !kernel.left().dependencies().isEmpty()
                || corner.hasLeaf(List.of(kernel.m(), kernel.k())::contains)
                || !pitch.isConstant()
                || pitch.constant() <= 0
                || pitch.constant() > LARGEST_PITCH) {
            return;
        }
        owner.override(MethodSpec.methodBuilder("leftPitch").returns(int.class).addStatement("return $L", pitch));
        owner.override(MethodSpec.methodBuilder("locateLeft")
                .returns(int.class)
                .addParameter(long.class, "row")
                .addParameter(long.class, "depth")
                .addStatement("$L = row", owner.variable(kernel.m()))
                .addStatement("$L = depth", owner.variable(kernel.k()))
                .addStatement("line = $L", owner.array(load.buffer()))
                .addStatement(
                        "return (int) ($L)", new IndexPrinter(owner::variable, Object::toString).print(load.index())));
    }
}
