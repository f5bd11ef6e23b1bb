package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import dev.weft.array.DType;
import dev.weft.cpu.internal.emit.Replacing.Slot;
import dev.weft.cpu.internal.sweep.KernelClass;
import dev.weft.cpu.internal.sweep.Sweep;
import dev.weft.cpu.internal.sweep.Sweep.Range;
import dev.weft.cpu.internal.sweep.SweepWriter;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.Store;
import dev.weft.internal.kernel.Var;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Emits what is particular to one matrix product: how a line of an operand is fetched, and what becomes of a line of
 * sums. The blocking and the multiplying are shared by all of them.
 */
final class Lines {
    private final KernelClass owner;
    private final DType type;

    /** Where position 0 of the current line would be in scratch memory. */
    private final Var origin;

    Lines(KernelClass owner, DType type, List<Var> batch) {
        this.owner = owner;
        this.type = type;
        this.origin = owner.newVariable("origin");
        owner.override(MethodSpec.methodBuilder("selectBatch")
                .addParameter(long.class, "batch")
                .addCode(new Loops(owner).select(batch, "batch")));
    }

    /** Fetches an operand along whichever of its loops is closer together in memory. */
    void fetch(String name, Expr operand, Var outer, Var depth) {
        Var along = new Axes(Expr.postOrder(List.of(operand)), List.of()).best(List.of(outer, depth));
        fetch(name, operand, outer, depth, along.equals(depth));
    }

    void fetch(String name, Expr operand, Var outer, Var depth, boolean alongDepth) {
        Var along = alongDepth ? depth : outer;
        owner.override(MethodSpec.methodBuilder("fetches" + name + "AlongDepth")
                .returns(boolean.class)
                .addStatement("return $L", alongDepth));
        store(
                "fetch" + name,
                alongDepth ? outer : depth,
                along,
                List.of(element(along).store(operand)));
    }

    /** Runs the kernel's stores on a line of finished sums. */
    void finish(Kernel kernel, Var row, Var column) {
        Map<Expr, Slot> sums = new HashMap<>();
        kernel.expressions().stream()
                .filter(expr -> expr.tag() == Form.Tag.PRODUCT)
                .forEach(product -> sums.put(product, element(column)));
        store("finish", row, column, new Replacing(sums).rewriteAll(kernel.stores()));
    }

    /** Returns the current line's element at a loop's position. */
    Slot element(Var along) {
        return new Slot(owner.inheritedBuffer("line", type), Index.of(origin).plus(Index.of(along)));
    }

    /** Returns a method of the worker that runs a sweep on one line, after the given code. */
    MethodSpec.Builder method(String name, Var fixed, Sweep sweep, CodeBlock first) {
        return MethodSpec.methodBuilder(name)
                .addParameter(long.class, "fixed")
                .addParameter(long.class, "from")
                .addParameter(int.class, "length")
                .addParameter(int.class, "at")
                .addStatement("$L = fixed", owner.variable(fixed))
                .addStatement("$L = at - from", owner.variable(origin))
                .addCode(first)
                .addStatement("$L(from, from + length)", SweepWriter.write(owner, name + "Line", sweep));
    }

    private void store(String name, Var fixed, Var along, List<Store> stores) {
        owner.override(method(name, fixed, new Sweep(along, stores, Range.ALIGNED), CodeBlock.of("")));
    }
}
