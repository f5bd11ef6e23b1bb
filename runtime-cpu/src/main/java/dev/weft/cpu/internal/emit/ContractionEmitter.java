package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.MethodSpec;
import dev.weft.array.DType;
import dev.weft.cpu.internal.emit.Replacing.Slot;
import dev.weft.cpu.internal.launch.Workload;
import dev.weft.cpu.internal.sweep.KernelClass;
import dev.weft.cpu.internal.sweep.Sweep;
import dev.weft.cpu.internal.sweep.Sweep.Range;
import dev.weft.cpu.internal.sweep.SweepWriter;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Store;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Emits what is particular to one contraction: how a line of each operand is fetched, and what becomes of a line of
 * sums. The blocking and the multiplying are shared by all contractions.
 */
final class ContractionEmitter {
    private final KernelClass owner;
    private final ContractionKernel kernel;
    private final DType type;

    /** Where position 0 of the current line would be in scratch memory. */
    private final Var origin;

    private ContractionEmitter(KernelClass owner, ContractionKernel kernel) {
        this.owner = owner;
        this.kernel = kernel;
        this.type = kernel.accumulator();
        this.origin = owner.newVariable("origin");
    }

    static Workload emit(KernelClass owner, ContractionKernel kernel) {
        new ContractionEmitter(owner, kernel).emit();
        Size sums = Var.count(kernel.batch())
                .times(kernel.m().extent())
                .times(kernel.n().extent());
        // A multiply-add from registers takes half the time of an addition in a sweep.
        return Workload.ofElements(sums, kernel.k().extent().floorDiv(2).plus(Costs.perElement(kernel)));
    }

    private void emit() {
        owner.override(MethodSpec.methodBuilder("selectBatch")
                .addParameter(long.class, "batch")
                .addCode(new Loops(owner).select(kernel.batch(), "batch")));
        fetch("Left", kernel.left(), kernel.m(), kernel.k());
        fetch("Right", kernel.right(), kernel.n(), kernel.k());

        Map<Expr, Slot> sums = new HashMap<>();
        kernel.expressions().stream()
                .filter(expr -> expr.tag() == Form.Tag.PRODUCT)
                .forEach(product -> sums.put(product, scratch(kernel.n())));
        line("finish", kernel.m(), kernel.n(), new Replacing(sums).rewriteAll(kernel.stores()));
    }

    /** An operand is fetched along whichever of its loops is closer together in memory. */
    private void fetch(String side, Expr operand, Var outer, Var depth) {
        Var along = new Axes(Expr.postOrder(List.of(operand)), List.of()).best(List.of(outer, depth));
        boolean alongDepth = along.equals(depth);
        owner.override(MethodSpec.methodBuilder("fetches" + side + "AlongDepth")
                .returns(boolean.class)
                .addStatement("return $L", alongDepth));
        line(
                "fetch" + side,
                alongDepth ? outer : depth,
                along,
                List.of(scratch(along).store(operand)));
    }

    private Slot scratch(Var along) {
        return new Slot(owner.inheritedBuffer("line", type), Index.of(origin).plus(Index.of(along)));
    }

    private void line(String name, Var fixed, Var along, List<Store> stores) {
        String sweep = SweepWriter.write(owner, name + "Line", new Sweep(along, stores, Range.ALIGNED));
        owner.override(MethodSpec.methodBuilder(name)
                .addParameter(long.class, "fixed")
                .addParameter(long.class, "from")
                .addParameter(int.class, "length")
                .addParameter(int.class, "at")
                .addStatement("$L = fixed", owner.variable(fixed))
                .addStatement("$L = at - from", owner.variable(origin))
                .addStatement("$L(from, from + length)", sweep));
    }
}
