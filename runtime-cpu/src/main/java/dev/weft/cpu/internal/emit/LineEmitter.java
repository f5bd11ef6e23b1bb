package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import dev.weft.cpu.internal.emit.sweep.IndexPrinter;
import dev.weft.cpu.internal.emit.sweep.JavaTypes;
import dev.weft.cpu.internal.emit.sweep.KernelClass;
import dev.weft.cpu.internal.emit.sweep.SweepWriter;
import dev.weft.cpu.internal.lower.LineSweeps;
import dev.weft.cpu.internal.lower.OperandLines;
import dev.weft.cpu.internal.lower.Sweep;
import dev.weft.cpu.internal.product.Blocking;
import dev.weft.cpu.internal.product.ContractionWorker;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Var;

/** Emits the methods of a {@link ContractionWorker}, each of which runs a sweep on a line. */
final class LineEmitter {
    private final KernelClass owner;
    private final LineSweeps sweeps;

    LineEmitter(KernelClass owner, LineSweeps sweeps) {
        this.owner = owner;
        this.sweeps = sweeps;
        owner.override(MethodSpec.methodBuilder("selectBatch")
                .addParameter(long.class, "batch")
                .addCode(new Loops(owner).select(sweeps.batch(), "batch")));
    }

    /** Adds the methods that fetch an operand and, if it is plain, find its elements. */
    void fetch(String name, OperandLines lines) {
        fetch(name, lines, lines);
    }

    /** The same, where the elements to find are those from which the operand is computed. */
    void fetch(String name, OperandLines lines, OperandLines stored) {

        owner.override(signature("fetch" + name).addCode(fetching("fetch" + name, lines)));
        if (stored.plain().isPresent()) {
            locate("locate" + name, stored);
        }
    }

    /** Returns code that fetches one line, for a method of the usual {@link #signature}. */
    CodeBlock fetching(String name, OperandLines lines) {
        return sweeping(name, lines.across(), sweeps.fetch(lines), CodeBlock.of(""));
    }

    /** Adds the methods for a left operand. One that must be computed takes its lines together, which sets them up once. */
    void fetchLeft(OperandLines lines) {
        if (lines.plain().isPresent()) {
            fetch("Left", lines);
            return;
        }
        overLines("fetchLeftLines", sweeps.fetchSeveral(lines), lines.across(), Blocking.LEFT_PITCH);
        owner.override(signature("fetchLeft").addStatement("fetchLeftLines(fixed, from, length, at, 1)"));
    }

    void finish(Sweep sweep, Var row) {
        overLines("finish", sweep, row, Blocking.SUMS_PITCH);
    }

    private void overLines(String name, Sweep sweep, Var row, int pitch) {
        CodeBlock rows = SweepWriter.writeSheet(owner, name + "Rows", sweep, row, true)
                .map(sheet -> Loops.callSheet(sheet, "from", "from + length"))
                .orElseGet(() -> Loops.eachLine(
                        owner.variable(row),
                        Loops.call(SweepWriter.write(owner, name + "Line", sweep), "from", "from + length")));
        owner.override(signature(name)
                .addParameter(int.class, "lines")
                .addStatement("$L = fixed", owner.variable(row))
                .addStatement("$L = at - from - fixed * $L", owner.variable(sweeps.origin()), pitch)
                .addCode(rows));
    }

    /** Returns a method of the worker that runs a sweep on one line, after the given code. */
    MethodSpec.Builder method(String name, Var fixed, Sweep sweep, CodeBlock first) {
        return signature(name).addCode(sweeping(name, fixed, sweep, first));
    }

    static MethodSpec.Builder signature(String name) {
        return MethodSpec.methodBuilder(name)
                .addParameter(long.class, "fixed")
                .addParameter(long.class, "from")
                .addParameter(int.class, "length")
                .addParameter(int.class, "at");
    }

    private CodeBlock sweeping(String name, Var fixed, Sweep sweep, CodeBlock first) {
        CodeBlock.Builder code = CodeBlock.builder()
                .addStatement("$L = fixed", owner.variable(fixed))
                .addStatement("$L = at - from", owner.variable(sweeps.origin()))
                .add(first);
        for (Sweep.Fold fold : sweep.folds()) {
            code.addStatement(
                    "$L = $L",
                    owner.field(fold.field(), fold.accumulator()),
                    JavaTypes.literal(fold.value().dtype(), fold.identity()));
        }
        return code.addStatement("$L(from, from + length)", SweepWriter.write(owner, name + "Line", sweep))
                .build();
    }

    private void locate(String name, OperandLines lines) {
        Form.Load load = lines.operand().form(Form.Load.class);
        String index = new IndexPrinter(owner::variable, Object::toString).print(load.index());
        owner.override(MethodSpec.methodBuilder(name)
                .returns(int.class)
                .addParameter(long.class, "fixed")
                .addParameter(long.class, "from")
                .addStatement("$L = fixed", owner.variable(lines.across()))
                .addStatement("$L = from", owner.variable(lines.along()))
                .addStatement("line = $L", owner.array(load.buffer()))
                .addStatement("return $L", owner.place(load.buffer(), index)));
    }
}
