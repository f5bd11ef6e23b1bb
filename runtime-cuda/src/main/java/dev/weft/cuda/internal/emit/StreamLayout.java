package dev.weft.cuda.internal.emit;

import dev.weft.internal.array.BlockLayout;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Exprs;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Rewriter;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How the threads of a block share a strip of a narrow right operand's columns, so that each warp reads whole sectors. A thread has
 * a <em>place</em> across the strip, where it takes some columns, and is a <em>member</em> of that place's team, which takes the runs
 * of {@code k} in turn.
 *
 * @param columns those of one thread
 * @param run how many steps of {@code k} a thread takes together
 */
record StreamLayout(Adjacency adjacency, int places, int columns, int run) {
    /** What lies together in memory. */
    enum Adjacency {
        COLUMNS,
        DEPTH,
        /** As in a {@link BlockLayout}, where one word holds several steps of two columns that are half a panel apart. */
        PANELS
    }

    /** A thread adds its terms in sequence, which loses too much in a deeper product. */
    private static final int DEEPEST = 1 << 15;

    private static final int NARROWEST = 16;
    private static final int STRIP_BYTES = 64;

    /** Each takes registers and shared memory for every row. */
    private static final int MOST_COLUMNS = 8;

    /** Every block format has whole words for so many codes, and at most two scales. */
    private static final int CODES_IN_A_RUN = 32;

    /** The loops into which a layout divides {@code n} and {@code k}. */
    record StripLoops(Var strip, Var place, Var column, Var run, Var step) {}

    /** Returns the layout for a kernel whose right operand has a fixed shape, and is read from narrow or block-quantised elements. */
    static Optional<StreamLayout> of(ContractionKernel kernel) {
        Size depth = kernel.k().extent();
        Size width = kernel.n().extent();
        List<GlobalAccess> loads = GlobalAccess.of(List.of(kernel.right()), List.of()).stream()
                .filter(load -> load.movesWith(kernel.n()) && load.movesWith(kernel.k()))
                .toList();
        if (loads.isEmpty()
                || !depth.isConstant()
                || depth.constant() > DEEPEST
                || !width.isConstant()
                || width.constant() < NARROWEST
                || kernel.accumulator().bytes() != Integer.BYTES) {
            return Optional.empty();
        }
        int bytes = loads.stream()
                .mapToInt(load -> load.buffer().dtype().bytes())
                .max()
                .orElseThrow();
        if (bytes >= Integer.BYTES) {
            return Optional.of(new StreamLayout(Adjacency.PANELS, BlockLayout.LINE_INTS, 2, CODES_IN_A_RUN))
                    .filter(panels -> depth.constant() % CODES_IN_A_RUN == 0 && panels.sharesWords(kernel));
        }
        int widest = Packing.widest(loads.get(0).buffer().dtype());
        if (GlobalAccess.waste(loads, kernel.k()) < GlobalAccess.waste(loads, kernel.n())) {
            return Optional.of(
                    new StreamLayout(Adjacency.DEPTH, Emitter.THREADS / Emitter.WARP, 1, evenPart(depth, widest)));
        }
        int columns = evenPart(width, Math.min(widest, MOST_COLUMNS));
        return Optional.of(
                new StreamLayout(Adjacency.COLUMNS, Math.min(Emitter.WARP, STRIP_BYTES / bytes / columns), columns, 1));
    }

    int stripWidth() {
        return places * columns;
    }

    int members() {
        return Emitter.THREADS / places;
    }

    StripLoops divide(ContractionKernel kernel) {
        List<Var> loops = GridLoops.extend(
                kernel,
                List.of(),
                kernel.n().extent().ceilDiv(stripWidth()),
                Size.of(places),
                Size.of(columns),
                kernel.k().extent().floorDiv(run),
                Size.of(run));
        return new StripLoops(loops.get(0), loops.get(1), loops.get(2), loops.get(3), loops.get(4));
    }

    /** Returns where in its strip a thread's column is. */
    Index withinStrip(StripLoops loops) {
        Index place = Index.of(loops.place);
        Index column = Index.of(loops.column);
        return adjacency == Adjacency.PANELS
                ? column.times(Size.of(places)).plus(place)
                : place.times(Size.of(columns)).plus(column);
    }

    Index column(StripLoops loops) {
        return Index.of(loops.strip).times(Size.of(stripWidth())).plus(withinStrip(loops));
    }

    /** Returns an operand in terms of the divided loops, in which the places of codes within their words are constants. */
    Expr divided(Expr operand, ContractionKernel kernel, StripLoops loops) {
        Index step = Index.of(loops.run).times(Size.of(run)).plus(Index.of(loops.step));
        return Rewriter.substituting(new Exprs(), Map.of(kernel.n(), column(loops), kernel.k(), step))
                .rewrite(operand);
    }

    private boolean sharesWords(ContractionKernel kernel) {
        StripLoops loops = divide(kernel);
        return GlobalAccess.of(List.of(divided(kernel.right(), kernel, loops)), List.of()).stream()
                .noneMatch(load -> load.movesWith(loops.run) && load.movesWith(loops.column));
    }

    /** Returns the largest power of two, up to a limit, that divides a size. */
    private static int evenPart(Size size, int most) {
        return (int) Long.lowestOneBit(size.constant() | most);
    }
}
