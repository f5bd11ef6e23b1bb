package dev.weft.cuda.internal.emit;

import static dev.weft.cuda.internal.emit.Code.fill;
import static dev.weft.cuda.internal.emit.IndexExpr.named;
import static dev.weft.cuda.internal.emit.SizeTranslator.inC;

import dev.weft.array.DType;
import dev.weft.cuda.internal.emit.StreamLayout.Adjacency;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Var;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A product of a few rows and a narrow weight, which it reads once for all of them and widens in registers. */
final class CudaStreamingEmitter implements Emitter {
    /** The loop over {@code k} is unrolled to so many elements of the weight, so that their loads overlap. */
    private static final int ELEMENTS_IN_FLIGHT = 32;

    private final ContractionKernel kernel;
    private final DType type;
    private final StreamLayout layout;
    private final StreamLayout.StripLoops loops;
    private final long rows;

    /** Creates the emitter for sizes at which the product has at most so many rows. */
    CudaStreamingEmitter(ContractionKernel kernel, StreamLayout layout, int mostRows) {
        this.kernel = kernel;
        this.type = kernel.accumulator();
        this.layout = layout;
        this.loops = layout.divide(kernel);
        this.rows = kernel.m().extent().isConstant()
                ? Math.max(1, kernel.m().extent().constant())
                : mostRows;
    }

    @Override
    public String plan() {
        return fill(
                "Each block streams $ columns of the right operand once, and $ threads share each sum.",
                layout.stripWidth(),
                layout.members());
    }

    @Override
    public long blocks(LaunchSizes sizes) {
        return rows(sizes) == 0 ? 0 : sizes.count(strips());
    }

    long rows(LaunchSizes sizes) {
        return sizes.value(kernel.m().extent());
    }

    private List<Var> strips() {
        List<Var> strips = new ArrayList<>(kernel.batch());
        strips.add(loops.strip());
        return strips;
    }

    @Override
    public void write(Code code) {
        Scope block = new Scope(code);
        block.declareCounters(strips(), IndexExpr.block());
        boolean teamsAreWarps = layout.adjacency() == Adjacency.DEPTH;
        code.add("const int place = threadIdx.x $;", teamsAreWarps ? "/ " + layout.members() : "% " + layout.places());
        code.add("const int member = threadIdx.x $;", teamsAreWarps ? "% " + layout.members() : "/ " + layout.places());
        block.define(loops.place(), named("place"));
        code.add("$ sum[$][$] = {};", type, rows, layout.columns());
        code.add("#pragma unroll $", Math.max(1, ELEMENTS_IN_FLIGHT / layout.columns() / layout.run()));
        code.open("for (idx run = member; run < $; run += $)", inC(loops.run().extent()), layout.members());
        Scope run = block.inner();
        run.define(loops.run(), named("run"));
        widen(run);
        multiply(run);
        code.close();
        finish(block);
    }

    private void widen(Scope run) {
        Code code = run.code();
        Expr right = layout.divided(kernel.right(), kernel, loops);
        boolean packsColumns = layout.adjacency() == Adjacency.COLUMNS;
        code.add("$ right[$][$] = {};", type, layout.columns(), layout.run());
        // A pack of columns lies within the operand as a whole, so its first one stands for it.
        code.openUnrolled("column", packsColumns ? 1 : layout.columns());
        Scope column = run.inner();
        column.define(loops.column(), named("column"));
        column.define(loops.step(), IndexExpr.ZERO);
        boolean ragged = kernel.n().extent().constant() % layout.stripWidth() != 0;
        if (ragged) {
            code.open(
                    "if ($ < $)",
                    column.index(layout.column(loops)),
                    inC(kernel.n().extent()));
        }
        eachLane(
                column,
                packsColumns ? loops.column() : loops.step(),
                right,
                lane -> code.add(
                        "right[$][$] = $;",
                        lane.counter(loops.column()),
                        lane.counter(loops.step()),
                        lane.value(right)));
        code.close(ragged ? 2 : 1);
    }

    private void multiply(Scope run) {
        Code code = run.code();
        Expr left = layout.divided(kernel.left(), kernel, loops);
        code.openUnrolled("row", rows);
        code.open("if (row < $)", inC(kernel.m().extent()));
        Scope row = run.inner();
        row.define(kernel.m(), named("row"));
        eachLane(row, loops.step(), left, lane -> {
            String right = fill("right[column][$]", lane.counter(loops.step()));
            code.openUnrolled("column", layout.columns());
            code.add(
                    "sum[row][column] = $;",
                    ScalarPrinter.apply(Fn.FMA, type, lane.value(left), right, "sum[row][column]"));
            code.close();
        });
        code.close(2);
    }

    /** Computes a value at every step of a short loop, with wide loads where they are contiguous. */
    private static void eachLane(Scope outer, Var loop, Expr value, Consumer<Scope> use) {
        new Packing(loop, (int) loop.extent().constant())
                .write(outer, IndexExpr.ZERO, Map.of(), List.of(value), List.of(), use);
    }

    private void finish(Scope block) {
        Code code = block.code();
        int width = layout.stripWidth();
        code.paragraph("One thread adds the members' parts of each sum, in order.");
        // The spare column spreads a team's stores over the banks.
        code.add("__shared__ $ parts[$][$][$];", type, rows, layout.members(), width + 1);
        code.openUnrolled("row", rows);
        code.openUnrolled("column", layout.columns());
        Scope own = block.inner();
        own.define(loops.column(), named("column"));
        code.add("parts[row][member][$] = sum[row][column];", own.index(layout.withinStrip(loops)));
        code.close(2);
        code.add("__syncthreads();");
        code.add("const int row = threadIdx.x / $, within = threadIdx.x % $;", width, width);
        code.add(
                "const idx column = $;",
                block.counter(loops.strip()).times(width).plus(named("within")));
        code.open(
                "if (row < $ && column < $)",
                inC(kernel.m().extent()),
                inC(kernel.n().extent()));
        code.add("$ total = 0;", type);
        code.openUnrolled("i", layout.members());
        code.add("total = $;", ScalarPrinter.apply(Fn.ADD, type, "total", "parts[row][i][within]"));
        code.close();
        Scope result = block.inner();
        result.define(kernel.m(), named("row"));
        new Packing(kernel.n(), 1).finishProducts(result, named("column"), kernel, "total");
        code.close();
    }
}
