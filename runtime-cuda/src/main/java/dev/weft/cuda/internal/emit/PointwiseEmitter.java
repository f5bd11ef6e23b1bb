package dev.weft.cuda.internal.emit;

import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.PointwiseKernel;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives each thread one pack of the innermost loop. */
final class PointwiseEmitter implements Emitter {
    private static final int TILE_PACKS = 8;
    private static final int TILE_ROWS = THREADS / TILE_PACKS;

    private final PointwiseKernel kernel;
    private final Packing packing;
    private final List<Var> outer;

    /** The loop along which a transposed access is contiguous, if there is one. */
    private final @Nullable Var crosswise;

    PointwiseEmitter(PointwiseKernel kernel) {
        this.kernel = kernel;
        List<Var> loops = kernel.loops();
        List<Access> accesses = Access.of(List.of(), kernel.stores());
        Var inner = loops.get(loops.size() - 1);
        packing = Packing.choose(inner, accesses, kernel.expressions().size());
        List<Var> others = loops.subList(0, loops.size() - 1);
        crosswise = others.stream()
                .filter(loop -> fillsTile(loop, TILE_ROWS) && fillsTile(packing.packs(), TILE_PACKS))
                .filter(loop -> accesses.stream()
                        .anyMatch(
                                access -> access.waste(inner) > 0 && access.movesWith(loop) && access.waste(loop) == 0))
                .findFirst()
                .orElse(null);
        outer = others.stream().filter(loop -> !loop.equals(crosswise)).toList();
    }

    private static boolean fillsTile(Var loop, int steps) {
        return !loop.extent().isConstant() || loop.extent().constant() >= steps;
    }

    @Override
    public String plan() {
        String work = packing.width() == 1 ? "one element" : packing.width() + " neighbouring elements";
        return "Each thread computes " + work
                + (crosswise == null ? "." : ", in a tile that keeps a transposed access coalesced too.");
    }

    @Override
    public long blocks(Sizes sizes) {
        return crosswise == null
                ? Emitter.ceilDiv(sizes.count(packing.packed(kernel.loops())), THREADS)
                : sizes.count(tiles(crosswise));
    }

    private List<Var> tiles(Var rows) {
        List<Var> tiles = new ArrayList<>(outer);
        int unused = kernel.loops().size();
        tiles.add(new Var(unused, rows.extent().ceilDiv(TILE_ROWS)));
        tiles.add(new Var(unused + 1, packing.packs().extent().ceilDiv(TILE_PACKS)));
        return tiles;
    }

    @Override
    public void write(Code code) {
        Scope scope = new Scope(code);
        if (crosswise == null) {
            List<Var> loops = packing.packed(kernel.loops());
            code.add("""
                    const idx thread = (idx) blockIdx.x * $ + threadIdx.x;
                    if (thread >= $) {
                        return;
                    }""", THREADS, Sizes.print(Var.count(loops)));
            scope.declareCounters(loops, "thread");
        } else {
            locateInTile(scope, crosswise);
        }
        packing.write(scope, packing.first(scope), Map.of(), List.of(), kernel.stores(), lane -> {});
    }

    /** A block covers a tile, so each sector that a strided access fetches is used whole while it is cached. */
    private void locateInTile(Scope scope, Var rows) {
        List<Var> tiles = tiles(rows);
        Var packs = packing.packs();
        scope.declareCounters(tiles, "(idx) blockIdx.x");
        Index firstRow = Index.of(tiles.get(outer.size())).times(Size.of(TILE_ROWS));
        Index firstPack = Index.of(tiles.get(outer.size() + 1)).times(Size.of(TILE_PACKS));
        scope.declare(rows, scope.index(firstRow) + " + threadIdx.x / " + TILE_PACKS);
        scope.declare(packs, scope.index(firstPack) + " + threadIdx.x % " + TILE_PACKS);
        scope.code()
                .add("""
                if ($ >= $ || $ >= $) {
                    return;
                }""", Scope.name(rows), Sizes.print(rows.extent()), Scope.name(packs), Sizes.print(packs.extent()));
    }
}
