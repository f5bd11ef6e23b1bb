package dev.weft.cuda.internal.emit;

import static dev.weft.cuda.internal.emit.Code.fill;
import static dev.weft.cuda.internal.emit.IndexExpr.named;
import static dev.weft.cuda.internal.emit.SizeTranslator.inC;

import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Var;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One operand's way from global memory, through registers, into a tile in shared memory. Whatever is fused into the
 * operand, a convolution's window included, is computed as it is fetched. Elements past an edge are zero.
 */
final class TileLoader {
    /** One side of the tile: this many steps of a loop, which make whole packs. */
    record Side(Var loop, int length) {}

    private final String name;
    private final Expr value;
    private final Side outer;
    private final Side depth;
    private final boolean packsAlongDepth;
    private final int width;

    /** The name is that of the registers in which a thread holds its share. */
    TileLoader(String name, Expr value, Side outer, Side depth) {
        this.name = name;
        this.value = value;
        this.outer = outer;
        this.depth = depth;
        List<GlobalAccess> loads = GlobalAccess.of(List.of(value), List.of());
        packsAlongDepth = GlobalAccess.waste(loads, depth.loop()) < GlobalAccess.waste(loads, outer.loop());
        width = Packing.widest(value.dtype());
    }

    boolean packsAlongDepth() {
        return packsAlongDepth;
    }

    void declareRegisters(Code code) {
        code.add("Words $[$];", name, packsPerThread());
    }

    /** Computes this thread's share of the tile that starts at these counters. */
    void fetch(Scope block, IndexExpr outerStart, IndexExpr depthStart) {
        fetch(block, outerStart, depthStart, null);
    }

    /** The same, with zeros from a position of the outer loop on. */
    void fetch(Scope block, IndexExpr outerStart, IndexExpr depthStart, @Nullable IndexExpr outerEnd) {
        Code code = block.code();
        openPacks(code);
        IndexExpr outerFirst = outerStart.plus(named("outer"));
        IndexExpr depthFirst = depthStart.plus(named("depth"));
        code.add("$[i] = {};", name);
        code.open(
                "if ($ < $ && $ < $)",
                outerFirst,
                outerEnd == null ? inC(outer.loop().extent()) : outerEnd,
                depthFirst,
                inC(depth.loop().extent()));
        Scope scope = block.inner();
        scope.declare((packsAlongDepth ? outer : depth).loop(), packsAlongDepth ? outerFirst : depthFirst);
        code.add("$ fetched = {};", pack());
        new Packing((packsAlongDepth ? depth : outer).loop(), width)
                .write(
                        scope,
                        packsAlongDepth ? depthFirst : outerFirst,
                        Map.of(),
                        List.of(value),
                        List.of(),
                        lane -> code.add(
                                "$fetched.at[lane] = $;",
                                outerEnd == null || packsAlongDepth
                                        ? ""
                                        : fill("if ($ < $) ", lane.counter(outer.loop()), outerEnd),
                                lane.value(value)));
        code.add("$[i] = recast<Words>(fetched);", name);
        code.close();
        closePacks(code);
    }

    /** Moves what was fetched into the tile, whose {@code element} takes an outer position and a depth. */
    void stash(Code code, boolean linesAlongDepth, BinaryOperator<String> element) {
        openPacks(code);
        if (packsAlongDepth == linesAlongDepth) {
            code.add("*(Words*) &$ = $[i];", element.apply("outer", "depth"), name);
        } else {
            code.openUnrolled("lane", width);
            String target =
                    packsAlongDepth ? element.apply("outer", "depth + lane") : element.apply("outer + lane", "depth");
            code.add("$ = recast<$>($[i]).at[lane];", target, pack(), name);
            code.close();
        }
        closePacks(code);
    }

    private String pack() {
        return fill("Pack<$, $>", value.dtype(), width);
    }

    private int packs() {
        return outer.length() * depth.length() / width;
    }

    private long packsPerThread() {
        return Counts.ceilDiv(packs(), Emitter.THREADS);
    }

    private boolean leavesThreadsIdle() {
        return packs() % Emitter.THREADS != 0;
    }

    /** Neighbouring threads take neighbouring packs, so their loads coalesce. */
    private void openPacks(Code code) {
        int packsPerLine = (packsAlongDepth ? depth : outer).length() / width;
        String along = fill("pack % $ * $", packsPerLine, width);
        String across = "pack / " + packsPerLine;
        code.openUnrolled("i", packsPerThread());
        code.add("const int pack = i * $ + threadIdx.x;", Emitter.THREADS);
        if (leavesThreadsIdle()) {
            code.open("if (pack < $)", packs());
        }
        code.add("const int outer = $, depth = $;", packsAlongDepth ? across : along, packsAlongDepth ? along : across);
    }

    private void closePacks(Code code) {
        code.close(leavesThreadsIdle() ? 2 : 1);
    }
}
