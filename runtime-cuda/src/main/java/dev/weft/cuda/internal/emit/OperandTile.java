package dev.weft.cuda.internal.emit;

import static dev.weft.cuda.internal.emit.Code.fill;

import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Var;
import java.util.List;
import java.util.Map;

/**
 * One operand's way from global memory, through registers, into a pair of tiles in shared memory. Whatever is fused
 * into the operand, a convolution's window included, is computed as it is fetched. Elements past an edge are zero.
 */
final class OperandTile {
    private final String name;
    private final Expr value;
    private final Var outer;
    private final Var depth;
    private final TileMultiplier multiplier;
    private final boolean packsAlongDepth;
    private final int width;

    /** The loop {@code outer} is the operand's own, {@code m} or {@code n}. */
    OperandTile(String name, Expr value, Var outer, Var depth, TileMultiplier multiplier) {
        this.name = name;
        this.value = value;
        this.outer = outer;
        this.depth = depth;
        this.multiplier = multiplier;
        List<Access> loads = Access.of(List.of(value), List.of());
        packsAlongDepth = Access.waste(loads, depth) < Access.waste(loads, outer);
        width = Packing.WIDEST_ACCESS_BYTES / value.dtype().bytes();
    }

    boolean hasLinesAlongDepth() {
        return packsAlongDepth && multiplier.readsLinesAlongDepth();
    }

    /** Returns C for an element of one of the two tiles. */
    String element(String tile, String outerPosition, String depthPosition) {
        return hasLinesAlongDepth()
                ? fill("$_tiles[$][$][$]", name, tile, outerPosition, depthPosition)
                : fill("$_tiles[$][$][$]", name, tile, depthPosition, outerPosition);
    }

    void declare(Code code) {
        int lines = hasLinesAlongDepth() ? multiplier.tile() : multiplier.depth();
        int length = multiplier.tile() * multiplier.depth() / lines + multiplier.padding();
        code.add("__shared__ __align__(16) $ $_tiles[2][$][$];", value.dtype(), name, lines, length);
    }

    void declareRegisters(Code code) {
        code.add("Pack<$, $> $[$] = {};", value.dtype(), width, name, packsPerThread());
    }

    /** Computes this thread's share of the tile that starts at {@code outerStart} and the variable {@code k_start}. */
    void fetch(Scope block, String outerStart) {
        Code code = block.code();
        openPacks(code);
        String outerFirst = outerStart + " + outer";
        String depthFirst = "k_start + depth";
        code.add(
                "if ($ < $ && $ < $) {",
                outerFirst,
                Sizes.print(outer.extent()),
                depthFirst,
                Sizes.print(depth.extent()));
        Scope scope = block.inner();
        scope.declare(packsAlongDepth ? outer : depth, packsAlongDepth ? outerFirst : depthFirst);
        new Packing(packsAlongDepth ? depth : outer, width)
                .write(
                        scope,
                        packsAlongDepth ? depthFirst : outerFirst,
                        Map.of(),
                        List.of(value),
                        List.of(),
                        lane -> code.add("$[i].at[lane] = $;", name, lane.value(value)));
        code.add("}\n}");
    }

    /** Moves what was fetched into the tile that the variable {@code filling} selects. */
    void stash(Code code) {
        openPacks(code);
        if (packsAlongDepth == hasLinesAlongDepth()) {
            code.add("store_aligned<$>(&$, $[i]);", width, element("filling", "outer", "depth"), name);
        } else {
            code.openUnrolled("lane", width);
            code.add("$ = $[i].at[lane];", element("filling", "outer", "depth + lane"), name);
            code.close();
        }
        code.close();
    }

    private int packsPerThread() {
        return multiplier.tile() * multiplier.depth() / width / Emitter.THREADS;
    }

    /** Neighbouring threads take neighbouring packs, so their loads coalesce. */
    private void openPacks(Code code) {
        int packsPerLine = (packsAlongDepth ? multiplier.depth() : multiplier.tile()) / width;
        String along = fill("pack % $ * $", packsPerLine, width);
        String across = "pack / " + packsPerLine;
        code.openUnrolled("i", packsPerThread());
        code.add("const int pack = i * $ + threadIdx.x;", Emitter.THREADS);
        code.add("const int outer = $, depth = $;", packsAlongDepth ? across : along, packsAlongDepth ? along : across);
    }
}
