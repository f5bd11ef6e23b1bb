package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.CodeBlock;
import dev.weft.array.DType;
import dev.weft.cpu.internal.emit.sweep.IndexPrinter;
import dev.weft.cpu.internal.emit.sweep.KernelClass;
import dev.weft.cpu.internal.emit.sweep.SweepWriter;
import dev.weft.cpu.internal.lower.Nests;
import dev.weft.cpu.internal.lower.Sweep;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Exprs;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.PointwiseKernel;
import dev.weft.internal.kernel.Rewriter;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Fetches the short rows that a kernel gathers from a large table, many at a time. Line by line, each row would wait for memory
 * alone. A tight loop that reads one number from each of their cache lines, into a total that nothing uses, lets the waits overlap.
 */
final class TableReadAhead {
    private static final int ROWS_AT_ONCE = 32;
    private static final int FLOATS_IN_CACHE_LINE = 16;

    /** Along a longer row the processor reads ahead by itself. */
    private static final int LONGEST_ROW = 128;

    private static final Size CACHED_ELEMENTS = Size.of(1 << 21);
    private static final int MOST_TABLES = 3;

    private TableReadAhead() {}

    /** Returns the code to put before a line's sweep from {@code start}. It is empty if the kernel gathers no such rows. */
    static CodeBlock beforeLine(KernelClass owner, PointwiseKernel kernel, Var axis) {
        List<Var> outer = Nests.without(kernel.loops(), axis);
        if (outer.isEmpty() || !axis.extent().isConstant() || axis.extent().constant() > LONGEST_ROW) {
            return CodeBlock.of("");
        }
        List<Expr> loads = kernel.expressions().stream()
                .filter(expr -> readsRowOfLargeTable(expr, axis))
                .limit(MOST_TABLES)
                .toList();
        if (loads.isEmpty()) {
            return CodeBlock.of("");
        }
        Var line = outer.get(outer.size() - 1);
        Var ahead = owner.newLoop("lineAhead", line.extent());
        Sweep.Fold fold =
                new Sweep.Fold(Combiner.SUM, touching(loads, axis, line, ahead), owner.field("readAhead", DType.I32));
        String sweep = SweepWriter.write(
                owner, "fetchRows", new Sweep(ahead, List.of(), List.of(fold), Sweep.Range.SEQUENTIAL));
        String first = owner.variable(line);
        return CodeBlock.builder()
                .beginControlFlow("if (start == 0L && $L % $L == 0L)", first, ROWS_AT_ONCE)
                .addStatement(
                        "$1L($2L, Math.min($2L + $3L, $4L))",
                        sweep,
                        first,
                        ROWS_AT_ONCE,
                        IndexPrinter.print(line.extent()))
                .endControlFlow()
                .build();
    }

    /** A row need not start on a cache line, so its last element is read too. */
    private static Expr touching(List<Expr> loads, Var axis, Var line, Var ahead) {
        Exprs exprs = new Exprs();
        List<Expr> bits = new ArrayList<>();
        long last = axis.extent().constant() - 1;
        for (long column = 0; column < last + FLOATS_IN_CACHE_LINE; column += FLOATS_IN_CACHE_LINE) {
            Rewriter there = Rewriter.substituting(
                    exprs, Map.of(line, Index.of(ahead), axis, Index.of(Size.of(Math.min(column, last)))));
            loads.forEach(load -> bits.add(exprs.bitcast(there.rewrite(load), DType.I32)));
        }
        return bits.stream().reduce((x, y) -> exprs.apply(Fn.XOR, x, y)).orElseThrow();
    }

    private static boolean readsRowOfLargeTable(Expr expr, Var axis) {
        return expr.form() instanceof Form.Load load
                && load.buffer().dtype() == DType.F32
                && load.guards().isEmpty()
                && !load.index().lookups().isEmpty()
                && load.index().weight(axis).is(1)
                && load.index().isStatic()
                && !load.index().isBelow(CACHED_ELEMENTS);
    }
}
