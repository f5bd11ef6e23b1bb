package dev.weft.cuda.internal.emit;

import static dev.weft.cuda.internal.emit.Code.fill;
import static dev.weft.cuda.internal.emit.IndexExpr.call;
import static dev.weft.cuda.internal.emit.IndexExpr.named;
import static dev.weft.cuda.internal.emit.SizeTranslator.inC;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.cuda.internal.emit.TileLoader.Side;
import dev.weft.internal.graph.AttentionOperands.KeyRange;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.AttentionKernel;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Var;
import java.util.List;
import java.util.Optional;

/**
 * Attention as an online softmax. A block takes some queries of one head through the keys a tile at a time, and keeps
 * for each query its largest score, its total weight and its weighted sum of values so far. The values are fetched while
 * the keys are multiplied, and the next keys while the values are.
 */
final class CudaAttentionEmitter implements Emitter {
    private static final int MOST_SUMS_FOR_TWO_BLOCKS = 16;

    private final AttentionKernel kernel;
    private final AttentionMultiplier multiplier;
    private final DType type;
    private final TileLoader queries;
    private final TileLoader keys;
    private final TileLoader values;

    /** The operands are the kernel's query, key and value, or the 16-bit floats that it widens. */
    CudaAttentionEmitter(AttentionKernel kernel, List<Expr> operands, AttentionMultiplier multiplier) {
        this.kernel = kernel;
        this.multiplier = multiplier;
        type = kernel.accumulator();
        Side tile = new Side(kernel.n(), multiplier.keys());
        Side depth = new Side(kernel.d(), multiplier.depth());
        queries = new TileLoader("query_packs", operands.get(0), new Side(kernel.m(), multiplier.queries()), depth);
        keys = new TileLoader("key_packs", operands.get(1), tile, depth);
        values = new TileLoader("value_packs", operands.get(2), tile, new Side(kernel.e(), multiplier.width()));
    }

    @Override
    public String plan() {
        return fill(
                "Each block takes $ queries through the keys, $ at a time, in $. The scores are never stored.",
                multiplier.queries(),
                multiplier.keys(),
                multiplier.unit());
    }

    @Override
    public long blocks(LaunchSizes sizes) {
        return sizes.count(tiles());
    }

    /** Given no number, the compiler spills a few registers to fit a further block. Wide heads need more of them. */
    @Override
    public int residentBlocks() {
        int sums = multiplier.rows() * multiplier.width() / multiplier.team();
        return multiplier.type() == DType.F32 && sums <= MOST_SUMS_FOR_TWO_BLOCKS ? 2 : 1;
    }

    @Override
    public Optional<Splitter> splitter() {
        return kernel.range() == null ? Optional.empty() : Optional.of(new KeySplitter(kernel));
    }

    /** Returns the loops that the grid runs. */
    private List<Var> tiles() {
        return GridLoops.extend(kernel, kernel.batch(), kernel.m().extent().ceilDiv(multiplier.queries()));
    }

    @Override
    public void write(Code code) {
        Scope block = locate(code);
        code.paragraph("The queries stay in shared memory.");
        queries.declareRegisters(code);
        queries.fetch(block, named("m_start"), IndexExpr.ZERO);
        stash(code, queries, "queries");

        code.paragraph("Each row's largest score so far, and this thread's share of its weights and weighted values.");
        int rows = multiplier.rows();
        code.add(
                "$ peak[$], total[$] = {}, sum[$][$] = {};",
                type,
                rows,
                rows,
                multiplier.sumRuns(),
                rows * multiplier.sumRun());
        code.openUnrolled("i", rows);
        code.add("peak[i] = hidden;");
        code.close();
        keys.declareRegisters(code);
        IndexExpr firstKey = kernel.range() == null ? IndexExpr.ZERO : named("n_first");
        keys.fetch(block, firstKey, IndexExpr.ZERO);
        code.open("for (idx n_start = $; n_start < n_end; n_start += $)", firstKey, multiplier.keys());
        attendToTile(block);
        code.close();
        writeEpilogue(block);
    }

    private Scope locate(Code code) {
        code.add(
                """
                __shared__ __align__(16) $ queries[$][$];
                __shared__ __align__(16) $ tile[$][$];""",
                multiplier.type(),
                multiplier.queries(),
                multiplier.pitch(multiplier.depth()),
                multiplier.type(),
                multiplier.keys(),
                multiplier.tilePitch());
        multiplier.declare(code);
        code.add(
                """
                const $ hidden = $;
                const auto larger = []($ a, $ b) { return fmax$(a, b); };
                const auto plus = []($ a, $ b) { return a + b; };
                const Team team = {$, 1};
                const int member = team.member();
                const int own_row = threadIdx.x / 32 * $ + threadIdx.x % 32 / team.size;""",
                type,
                literal(Double.NEGATIVE_INFINITY),
                type,
                type,
                type == DType.F32 ? "f" : "",
                type,
                type,
                multiplier.team(),
                multiplier.rows() * multiplier.rowStride());
        Scope block = new Scope(code);
        List<Var> tiles = tiles();
        block.declareCounters(tiles, IndexExpr.block());
        Var tile = tiles.get(tiles.size() - 1);
        IndexExpr limit = inC(kernel.n().extent());
        if (kernel.options().causal() || kernel.range() != null) {
            code.add("// Late queries see the most keys, so they go first. Tiles that no query sees are skipped.");
            code.add(
                    "const idx m_start = ($ - $) * $;",
                    inC(tile.extent().plus(-1)),
                    block.counter(tile),
                    multiplier.queries());
        } else {
            code.add("const idx m_start = $ * $;", block.counter(tile), multiplier.queries());
        }
        if (kernel.options().causal()) {
            limit = call("least", limit, named("m_start").plus(IndexExpr.of(multiplier.queries())));
        }
        KeyRange<Expr> range = kernel.range();
        if (range == null) {
            code.add("const idx n_end = $;", limit);
        } else {
            uniteRanges(block, range, limit);
        }
        return block;
    }

    /** Every thread goes through all the block's queries, which costs little beside one tile and needs no barrier. */
    private void uniteRanges(Scope block, KeyRange<Expr> range, IndexExpr limit) {
        Code code = block.code();
        code.add("const i64 n_limit = $;\nidx n_first = (idx) n_limit, n_end = 0;", limit);
        code.open(
                "for (idx query = m_start; query < least($, m_start + $); query++)",
                inC(kernel.m().extent()),
                multiplier.queries());
        Scope scope = block.inner();
        scope.define(kernel.m(), named("query"));
        String first = scope.value(range.first());
        String end = scope.value(range.end());
        code.add("const i64 from = $ > 0 ? $ : 0, to = $ < n_limit ? $ : n_limit;", first, first, end, end);
        code.open("if (from < to)");
        code.add("n_first = least(n_first, (idx) from);\nn_end = greatest(n_end, (idx) to);");
        code.close(2);
        code.add("n_first -= n_first % $;", multiplier.keys());
    }

    private void attendToTile(Scope block) {
        Code code = block.code();
        stash(code, keys, "tile");
        code.add("__syncthreads();");
        values.declareRegisters(code);
        values.fetch(block, named("n_start"), IndexExpr.ZERO, kernel.range() == null ? null : named("n_end"));

        code.paragraph("Multiply the queries and the keys.");
        code.add("$ score[$][$] = {};", type, multiplier.scoreRuns(), multiplier.rows() * multiplier.scoreRun());
        multiplier.multiplyKeys(code);
        code.add("__syncthreads();");
        stash(code, values, "tile");

        code.paragraph("Turn the products into weights, and bring what each row has gathered to their scale.");
        code.openUnrolled("i", multiplier.rows());
        score(block);
        weigh(code);
        code.close();
        multiplier.passWeights(code);
        code.add("__syncthreads();");

        code.paragraph("Fetch the next keys, and multiply the weights and the values.");
        code.add("const idx n_next = n_start + $;", multiplier.keys());
        code.open("if (n_next < n_end)");
        keys.fetch(block, named("n_next"), IndexExpr.ZERO);
        code.close();
        multiplier.multiplyValues(code);
        code.add("__syncthreads();");
    }

    private static void stash(Code code, TileLoader operand, String tile) {
        operand.stash(code, true, (line, position) -> fill("$[$][$]", tile, line, position));
    }

    /** Scales and masks the products of row {@code i}. A row past the last query repeats that query's mask. */
    private void score(Scope block) {
        Code code = block.code();
        Scope scope = block.inner();
        scope.declare(kernel.m(), call("least", row(), inC(kernel.m().extent().plus(-1))));
        code.add("$ largest = peak[i];", type);
        KeyRange<Expr> range = kernel.range();
        List<String> ends = range == null ? List.of() : List.of(scope.value(range.first()), scope.value(range.end()));
        String score = openColumns(code, "score", multiplier.scoreRuns(), multiplier.scoreRun());
        scope.declare(
                kernel.n(), named("n_start").plus(column(multiplier.scoreRun())).plus(named("lane")));
        IndexExpr key = scope.counter(kernel.n());
        code.open(
                "if ($ < n_end$$)",
                key,
                ends.isEmpty() ? "" : fill(" && $ >= $ && $ < $", key, ends.get(0), key, ends.get(1)),
                kernel.options().causal() ? fill(" && $ <= $", key, scope.counter(kernel.m())) : "");
        String mask = kernel.mask().form().equals(new Form.Constant(0)) ? "" : " + " + scope.value(kernel.mask());
        code.add("$ = $ * $$;", score, score, literal(kernel.options().scale()), mask);
        code.otherwise();
        code.add("$ = hidden;", score);
        code.close();
        code.add("largest = larger(largest, $);", score);
        code.close(2);
    }

    /** The largest score passes over a NaN, but its weight is NaN, and then so is the row's total. */
    private void weigh(Code code) {
        code.add("""
                largest = team_reduce(team, largest, larger, nullptr);
                // While every score is hidden, any finite shift gives the weights of zero that they deserve.
                const $ shift = largest == hidden ? 0 : largest;
                const $ factor = $;
                peak[i] = largest;
                $ weight = 0;""", type, type, ScalarPrinter.apply(Fn.EXP, type, "peak[i] - shift"), type);
        String score = openColumns(code, "score", multiplier.scoreRuns(), multiplier.scoreRun());
        code.add("$ = $;\nweight += $;", score, ScalarPrinter.apply(Fn.EXP, type, score + " - shift"), score);
        code.close(2);
        code.add("total[i] = total[i] * factor + weight;");
        code.add("$ *= factor;", openColumns(code, "sum", multiplier.sumRuns(), multiplier.sumRun()));
        code.close(2);
    }

    private void writeEpilogue(Scope block) {
        Code code = block.code();
        int run = multiplier.sumRun();
        code.paragraph("Divide each row by its total weight, then finish and store it.");
        code.openUnrolled("i", multiplier.rows());
        code.add("""
                const $ weight = team_reduce(team, total[i], plus, nullptr);
                const bool empty = $;
                const idx row = $;""", type, kernel.options().zeroMaskedRows() ? "weight == 0" : "n_end == 0", row());
        code.openUnrolled("j", multiplier.sumRuns());
        code.add("const idx column = $;", column(run));
        code.open(
                "if (row < $ && column < $)",
                inC(kernel.m().extent()),
                inC(kernel.e().extent()));
        Scope scope = block.inner();
        scope.define(kernel.m(), named("row"));
        String mean = fill("(empty ? 0 : sum[j][$] / weight)", run == 1 ? "i" : "i * " + run + " + lane");
        new Packing(kernel.e(), run).finishProducts(scope, named("column"), kernel, mean, "peak[i]", "weight");
        code.close(3);
    }

    private IndexExpr row() {
        return named("m_start").plus(named("own_row")).plus(named("i").times(multiplier.rowStride()));
    }

    /** Returns the first column of the thread's run {@code j}. */
    private IndexExpr column(int run) {
        return named("j").times(multiplier.team()).plus(named("member")).times(run);
    }

    /** Opens two loops over the thread's columns of row {@code i}, and returns the element that they reach. */
    private static String openColumns(Code code, String array, int runs, int run) {
        code.openUnrolled("j", runs);
        code.openUnrolled("lane", run);
        return fill("$[j][i * $ + lane]", array, run);
    }

    private String literal(double value) {
        return ScalarPrinter.literal(NdArray.scalar(type, value));
    }
}
