package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.CodeBlock;
import dev.weft.cpu.internal.emit.Replacing.Slot;
import dev.weft.cpu.internal.launch.Workload;
import dev.weft.cpu.internal.sweep.IndexPrinter;
import dev.weft.cpu.internal.sweep.KernelClass;
import dev.weft.cpu.internal.sweep.Sweep;
import dev.weft.cpu.internal.sweep.Sweep.Range;
import dev.weft.cpu.internal.sweep.SweepWriter;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.PointwiseKernel;
import dev.weft.internal.kernel.Store;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Emits a pointwise kernel: one sweep, in tiles if an operand is transposed. */
final class PointwiseEmitter {
    // A tile stays in the second-level cache, and its lines are long enough for the processor to prefetch them.
    private static final int TILE_ROWS = 128;
    private static final int TILE_COLUMNS = 512;

    /** With shorter strides, neighbouring rows find their cache lines still there, and tiles gain nothing. */
    private static final int FAR_STRIDE = 128;

    private static final int SHORTEST_TILED_LOOP = 16;
    private static final int MOST_TILES = 4;

    private final KernelClass owner;
    private final PointwiseKernel kernel;
    private final Loops loops;
    private final Var axis;

    private PointwiseEmitter(KernelClass owner, PointwiseKernel kernel) {
        this.owner = owner;
        this.kernel = kernel;
        this.loops = new Loops(owner);
        this.axis = new Axes(kernel.expressions(), kernel.stores()).best(kernel.loops());
    }

    static Workload emit(KernelClass owner, PointwiseKernel kernel) {
        PointwiseEmitter emitter = new PointwiseEmitter(owner, kernel);
        for (Var across : Axes.without(kernel.loops(), emitter.axis)) {
            List<Expr> transposed = emitter.loadsContiguousAlong(across);
            if (!transposed.isEmpty()) {
                return emitter.emitTiles(across, transposed);
            }
        }
        return emitter.emitLines();
    }

    private Workload emitLines() {
        String sweep = SweepWriter.write(owner, "compute", new Sweep(axis, kernel.stores(), Range.ALIGNED));
        CodeBlock line = Loops.call(sweep, "start", "end");
        loops.runAlong(
                kernel.loops(),
                axis,
                false,
                Interior.of(kernel, axis)
                        .map(interior -> either(interior, line))
                        .orElse(line));
        return Workload.ofElements(Var.count(kernel.loops()), Size.of(Costs.perElement(kernel)));
    }

    private CodeBlock either(Interior interior, CodeBlock border) {
        Sweep sweep =
                new Sweep(axis, kernel.stores().stream().map(interior::rewrite).toList(), Range.ALIGNED);
        return CodeBlock.builder()
                .beginControlFlow("if ($L)", interior.condition(owner))
                .add(Loops.call(SweepWriter.write(owner, "computeInterior", sweep), "start", "end"))
                .nextControlFlow("else")
                .add(border)
                .endControlFlow()
                .build();
    }

    /** Transposed operands are copied tile by tile along their own rows, and then read across from the cache. */
    private Workload emitTiles(Var across, List<Expr> transposed) {
        Var firstRow = owner.newVariable("firstRow");
        Var firstColumn = owner.newVariable("firstColumn");
        // The odd pitch spreads a tile's columns over all the sets of the cache.
        int pitch = atMost(across, TILE_ROWS) | 1;
        Index inTile = Index.of(axis)
                .minus(Index.of(firstColumn))
                .times(Size.of(pitch))
                .plus(Index.of(across).minus(Index.of(firstRow)));
        Map<Expr, Slot> tiles = new HashMap<>();
        List<Store> copies = new ArrayList<>();
        for (Expr load : transposed) {
            Slot tile = new Slot(owner.scratchBuffer("tile", load.dtype(), pitch * atMost(axis, TILE_COLUMNS)), inTile);
            tiles.put(load, tile);
            copies.add(tile.store(load));
        }
        Sweep copy = new Sweep(across, copies, Range.ALIGNED);
        Sweep compute = new Sweep(axis, new Replacing(tiles).rewriteAll(kernel.stores()), Range.ALIGNED);

        List<Var> units = new ArrayList<>(Axes.without(Axes.without(kernel.loops(), axis), across));
        Var rowBlock = owner.newLoop("rowBlock", across.extent().ceilDiv(TILE_ROWS));
        Var columnBlock = owner.newLoop("columnBlock", axis.extent().ceilDiv(TILE_COLUMNS));
        units.addAll(List.of(rowBlock, columnBlock));
        loops.runEach(
                units,
                CodeBlock.builder()
                        .add(bounds(firstRow, "lastRow", rowBlock, TILE_ROWS, across))
                        .add(bounds(firstColumn, "lastColumn", columnBlock, TILE_COLUMNS, axis))
                        .beginControlFlow("for ($1L = firstColumn; $1L < lastColumn; $1L++)", owner.variable(axis))
                        .add(Loops.call(SweepWriter.write(owner, "copyTile", copy), "firstRow", "lastRow"))
                        .endControlFlow()
                        .beginControlFlow("for ($1L = firstRow; $1L < lastRow; $1L++)", owner.variable(across))
                        .add(Loops.call(SweepWriter.write(owner, "compute", compute), "firstColumn", "lastColumn"))
                        .endControlFlow()
                        .build());
        Size tile = across.extent().min(Size.of(TILE_ROWS)).times(axis.extent().min(Size.of(TILE_COLUMNS)));
        return Workload.ofBlocks(Var.count(units), tile.times(Costs.perElement(kernel)));
    }

    private static int atMost(Var loop, int limit) {
        return loop.extent().isConstant() ? (int) Math.min(loop.extent().constant(), limit) : limit;
    }

    private CodeBlock bounds(Var first, String last, Var block, int length, Var loop) {
        return CodeBlock.builder()
                .addStatement("$L = $L * $L", owner.variable(first), owner.variable(block), length)
                .addStatement(
                        "long $L = Math.min($L + $L, $L)",
                        last,
                        owner.variable(first),
                        length,
                        IndexPrinter.print(loop.extent()))
                .build();
    }

    private List<Expr> loadsContiguousAlong(Var across) {
        if (Math.min(Axes.guess(across.extent()), Axes.guess(axis.extent())) < SHORTEST_TILED_LOOP) {
            return List.of();
        }
        return kernel.expressions().stream()
                .filter(expr -> expr.form() instanceof Form.Load load
                        && expr.dependencies().isEmpty()
                        && load.index().weight(across).is(1)
                        && !load.index().weight(axis).isAtMost(Size.of(FAR_STRIDE - 1)))
                .limit(MOST_TILES)
                .toList();
    }
}
