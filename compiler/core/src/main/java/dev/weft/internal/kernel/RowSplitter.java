package dev.weft.internal.kernel;

import dev.weft.array.DType;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Rewrites a row kernel whose rows are too few to keep a machine busy as a sequence of kernels over chunks of its
 * outermost column loop.
 *
 * <p>Each pass becomes a kernel that reduces every chunk and one that combines the chunks. A scan gets the total of the
 * chunks before its own the same way. The last chunk is shorter, so kernels over chunks are launched twice, with the
 * chunking passed as further size arguments.
 */
public final class RowSplitter {
    /**
     * One kernel of the sequence. It uses the original's slots and, after them, the temporaries'.
     *
     * @param overChunks whether to launch it with {@link #fullChunks} and then {@link #lastChunk}, not just the former
     */
    public record Stage(Kernel kernel, boolean overChunks) {}

    /** A further buffer; its count is over the size arguments. */
    public record Temporary(Buffer buffer, Size count) {}

    private final RowKernel original;
    private final int firstTemporarySlot;
    private final List<Stage> stages = new ArrayList<>();
    private final List<Temporary> temporaries = new ArrayList<>();
    private final Map<Expr, Buffer> totals = new HashMap<>();
    private final Map<Expr, Buffer> carries = new HashMap<>();

    private final Var chunk;
    private final Var withinChunk;
    private final Var everyChunk;
    private final Index chunkNumber;
    private final Index column;

    /**
     * Splits a scheduled kernel.
     *
     * @param slots how many buffers it takes
     * @param sizes how many size arguments it takes
     * @param chunkLength how many steps of the outermost column loop make a full chunk
     */
    public RowSplitter(RowKernel original, int slots, int sizes, long chunkLength) {
        this.original = original;
        this.firstTemporarySlot = slots;
        int firstId = original.rows().size() + original.columns().size();
        this.chunk = new Var(firstId, Size.symbol(Kernel.sizeName(sizes + 1)));
        this.withinChunk = new Var(firstId + 1, Size.symbol(Kernel.sizeName(sizes + 2)));
        this.everyChunk = new Var(firstId + 2, Size.symbol(Kernel.sizeName(sizes + 3)));
        this.chunkNumber = Index.of(chunk).plus(Size.symbol(Kernel.sizeName(sizes)));
        this.column = chunkNumber.times(Size.of(chunkLength)).plus(Index.of(withinChunk));

        original.passes().forEach(this::addPass);
        original.scans().forEach(this::addCarry);
        addStores();
    }

    /** Returns the further size arguments that cover the full chunks: first chunk, chunks, their length, all chunks. */
    public static long[] fullChunks(long extent, long chunkLength) {
        return new long[] {0, extent / chunkLength, chunkLength, extent / chunkLength + 1};
    }

    /** Returns the further size arguments that cover the last chunk, which may be empty. */
    public static long[] lastChunk(long extent, long chunkLength) {
        return new long[] {extent / chunkLength, 1, extent % chunkLength, extent / chunkLength + 1};
    }

    public List<Stage> stages() {
        return List.copyOf(stages);
    }

    public List<Temporary> temporaries() {
        return List.copyOf(temporaries);
    }

    private void addPass(List<Expr> reductions) {
        List<Buffer> partials = addPartials(reductions);
        Exprs exprs = new Exprs();
        List<Store> stores = new ArrayList<>();
        for (int i = 0; i < reductions.size(); i++) {
            Expr reduction = reductions.get(i);
            Buffer total = newTemporary(reduction.dtype(), Size.ONE);
            Expr partial = exprs.load(partials.get(i), perChunk(Index.of(everyChunk)));
            stores.add(new Store(total, row(), exprs.reduce(reduction.combiner(), partial)));
            totals.put(reduction, total);
        }
        stages.add(new Stage(new RowKernel(original.rows(), List.of(everyChunk), stores, List.of()), false));
    }

    private void addCarry(Expr scan) {
        Buffer partials = addPartials(List.of(scan)).get(0);
        Buffer running = newTemporary(scan.dtype(), everyChunk.extent());
        Exprs exprs = new Exprs();
        Index index = perChunk(Index.of(everyChunk));
        Store store = new Store(running, index, exprs.scan(scan.combiner(), exprs.load(partials, index)));
        stages.add(new Stage(new RowKernel(original.rows(), List.of(everyChunk), List.of(), List.of(store)), false));
        carries.put(scan, running);
    }

    private List<Buffer> addPartials(List<Expr> folds) {
        ChunkRewriter rewriter = new ChunkRewriter();
        List<Store> stores = new ArrayList<>();
        for (Expr fold : folds) {
            Expr partial = rewriter.exprs.reduce(fold.combiner(), rewriter.rewrite(fold.operand(0)));
            stores.add(new Store(newTemporary(fold.dtype(), everyChunk.extent()), perChunk(chunkNumber), partial));
        }
        stages.add(new Stage(overChunks(stores, List.of()), true));
        return stores.stream().map(Store::buffer).toList();
    }

    private void addStores() {
        if (!original.elementStores().isEmpty()) {
            stages.add(new Stage(overChunks(List.of(), rewrite(original.elementStores())), true));
        }
        if (!original.rowStores().isEmpty()) {
            stages.add(new Stage(new PointwiseKernel(original.rows(), rewrite(original.rowStores())), false));
        }
    }

    private List<Store> rewrite(List<Store> stores) {
        return stores.stream().map(new ChunkRewriter()::rewrite).toList();
    }

    private RowKernel overChunks(List<Store> rowStores, List<Store> elementStores) {
        List<Var> rows = new ArrayList<>(original.rows());
        rows.add(0, chunk);
        List<Var> columns = new ArrayList<>(original.columns());
        columns.set(0, withinChunk);
        return new RowKernel(rows, columns, rowStores, elementStores);
    }

    private Index row() {
        return Layouts.flatten(original.rows());
    }

    private Index perChunk(Index number) {
        return number.times(Var.count(original.rows())).plus(row());
    }

    private Buffer newTemporary(DType dtype, Size perRow) {
        Buffer buffer = new Buffer(firstTemporarySlot + temporaries.size(), dtype);
        temporaries.add(new Temporary(buffer, Var.count(original.rows()).times(perRow)));
        return buffer;
    }

    /** Moves expressions into a chunk, reading what earlier stages have finished. */
    private final class ChunkRewriter extends Rewriter {
        ChunkRewriter() {
            super(new Exprs());
        }

        @Override
        protected Index variable(Var loop) {
            return loop.equals(original.columns().get(0)) ? column : Index.of(loop);
        }

        @Override
        protected Expr expression(Expr expr, List<Expr> operands) {
            Buffer total = totals.get(expr);
            if (total != null) {
                return exprs.load(total, row());
            }
            Expr copy = super.expression(expr, operands);
            Buffer running = carries.get(expr);
            if (running == null) {
                return copy;
            }
            Index previous = chunkNumber.plus(Size.of(-1));
            Expr carry = exprs.load(running, perChunk(previous), List.of(previous));
            return exprs.where(
                    exprs.holds(previous), exprs.apply(expr.combiner().fn(), carry, copy), copy);
        }
    }
}
