package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import dev.weft.array.DType;
import dev.weft.cpu.internal.emit.Replacing.Slot;
import dev.weft.cpu.internal.launch.Blocking;
import dev.weft.cpu.internal.sweep.KernelClass;
import dev.weft.cpu.internal.sweep.Sweep;
import dev.weft.cpu.internal.sweep.Sweep.Range;
import dev.weft.cpu.internal.sweep.SweepWriter;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Emits what is particular to one matrix product: how a line of an operand is fetched, and what becomes of a line of
 * sums. The blocking and the multiplying are shared by all of them.
 */
final class Lines {
    private static final Size SHORTEST_RUN = Size.of(3);

    private final KernelClass owner;
    private final DType type;

    /** Where position 0 of the current line would be in scratch memory. */
    private final Var origin;

    /** What is known of the lines in which the launch fetches operands. */
    private final Range fetched;

    Lines(KernelClass owner, DType type, List<Var> batch, Range fetched) {
        this.owner = owner;
        this.type = type;
        this.fetched = fetched;
        this.origin = owner.newVariable("origin");
        owner.override(MethodSpec.methodBuilder("selectBatch")
                .addParameter(long.class, "batch")
                .addCode(new Loops(owner).select(batch, "batch")));
    }

    /** Fetches an operand along whichever of its loops is closer together in memory. */
    void fetch(String name, Expr operand, Var outer, Var depth) {
        fetch(name, operand, outer, depth, liesAlongDepth(operand, outer, depth));
    }

    void fetch(String name, Expr operand, Var outer, Var depth, boolean alongDepth) {
        Var fixed = alongDepth ? outer : depth;
        Var along = alongDepth ? depth : outer;
        overrideDirection(name, alongDepth);
        owner.override(signature("fetch" + name).addCode(fetching("fetch" + name, operand, fixed, along)));
        PlainOperand.emitLocator(owner, "locate" + name, operand, fixed, along);
    }

    /** Even short runs, as of an image's patches, are copied faster than strided lines are swept. */
    static boolean liesAlongDepth(Expr operand, Var outer, Var depth) {
        Axes axes = new Axes(Expr.postOrder(List.of(operand)), List.of());
        return axes.best(List.of(outer, depth)).equals(depth)
                || (PlainOperand.of(operand, depth, outer).isEmpty()
                        && PlainOperand.of(operand, outer, depth)
                                .filter(plain -> SHORTEST_RUN.isAtMost(plain.length()))
                                .isPresent());
    }

    /** Tells the launch, by a boolean expression, whether an operand's lines run along its depth. */
    void overrideDirection(String name, Object alongDepth) {
        owner.override(MethodSpec.methodBuilder("fetches" + name + "AlongDepth")
                .returns(boolean.class)
                .addStatement("return $L", alongDepth));
    }

    /** Returns code that fetches one line, for a method of the usual {@link #signature}. */
    CodeBlock fetching(String name, Expr operand, Var fixed, Var along) {
        return sweeping(
                name, fixed, new Sweep(along, List.of(element(along).store(operand)), fetched), CodeBlock.of(""));
    }

    /** Runs the kernel's stores on rows of finished sums. */
    void finish(Kernel kernel, Var row, Var column) {
        Slot first = element(column);
        Slot sum = new Slot(first.buffer(), first.index().plus(Index.of(row).times(Size.of(Blocking.SUMS_PITCH))));
        Map<Expr, Slot> sums = new HashMap<>();
        kernel.expressions().stream()
                .filter(expr -> expr.tag() == Form.Tag.PRODUCT)
                .forEach(product -> sums.put(product, sum));
        Sweep sweep = new Sweep(column, new Replacing(sums).rewriteAll(kernel.stores()), Range.ALIGNED);
        CodeBlock rows = SweepWriter.writeSheet(owner, "finishRows", sweep, row)
                .map(sheet -> Loops.callSheet(sheet, "from", "from + length"))
                .orElseGet(() -> Loops.eachLine(
                        owner.variable(row),
                        Loops.call(SweepWriter.write(owner, "finishLine", sweep), "from", "from + length")));
        owner.override(signature("finish")
                .addParameter(int.class, "lines")
                .addStatement("$L = fixed", owner.variable(row))
                .addStatement("$L = at - from - fixed * $L", owner.variable(origin), Blocking.SUMS_PITCH)
                .addCode(rows));
    }

    /** Returns the current line's element at a loop's position. */
    Slot element(Var along) {
        return new Slot(owner.inheritedBuffer("line", type), Index.of(origin).plus(Index.of(along)));
    }

    /** Returns a method of the worker that runs a sweep on one line, after the given code. */
    MethodSpec.Builder method(String name, Var fixed, Sweep sweep, CodeBlock first) {
        return signature(name).addCode(sweeping(name, fixed, sweep, first));
    }

    private CodeBlock sweeping(String name, Var fixed, Sweep sweep, CodeBlock first) {
        return CodeBlock.builder()
                .addStatement("$L = fixed", owner.variable(fixed))
                .addStatement("$L = at - from", owner.variable(origin))
                .add(first)
                .addStatement("$L(from, from + length)", SweepWriter.write(owner, name + "Line", sweep))
                .build();
    }

    static MethodSpec.Builder signature(String name) {
        return MethodSpec.methodBuilder(name)
                .addParameter(long.class, "fixed")
                .addParameter(long.class, "from")
                .addParameter(int.class, "length")
                .addParameter(int.class, "at");
    }
}
