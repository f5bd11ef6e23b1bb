package dev.weft.cpu.internal.product;

import static dev.weft.cpu.internal.product.Blocking.GROUP;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.launch.Launch;
import dev.weft.cpu.internal.launch.Seat;
import dev.weft.cpu.internal.launch.Worker;
import dev.weft.cpu.internal.math.Multiples;
import dev.weft.internal.graph.Op;
import org.jspecify.annotations.Nullable;

/** Launches attention. A task takes some of one head's queries through the keys that they see, a block at a time. */
public final class AttentionLaunch extends Launch {
    /** Up to this sum of the two widths, a block of the most keys stays in the second-level cache. */
    private static final int NARROW_HEADS = 256;

    private static final int TASKS_PER_THREAD = 4;

    private final SizedAttention problem;
    private final Fetcher queries;
    private final AttentionFactor keys;
    private final AttentionFactor values;
    private final int queriesPerTask;
    private final int alignment;

    /** It decides the order of the sums, so it depends on the widths alone. Blocks end at its multiples. */
    private final int keyBlock;

    /** Keys or values that lie in a buffer of this type, with their lines along the columns of their product. */
    public record StoredFactor(DType type, Runs runs) {}

    /**
     * How keys or values can be read.
     *
     * @param stored null if they cannot be read in place
     */
    public record FactorSource(
            OperandLayout layout, @Nullable StoredFactor stored) {}

    /**
     * One attention at fixed sizes.
     *
     * @param ranged whether the worker has a range of keys for each query
     * @param scores the product of queries and keys
     * @param width that of the values
     */
    public record SizedAttention(
            DType type,
            Op.Attention options,
            boolean ranged,
            ProductSize scores,
            int width,
            OperandLayout queries,
            FactorSource keys,
            FactorSource values) {}

    public AttentionLaunch(
            KernelForm form,
            long[] arguments,
            int threads,
            SizedAttention problem,
            Target target,
            SharedRoutines routines) {
        super(form, arguments, threads);
        int depth = (int) problem.scores.depth();
        this.problem = problem;
        this.queries = Fetcher.ofLeft(
                Blockings.forColumns(target, problem.type, problem.scores.columns()), problem.queries, routines);
        this.keys = factor(problem, false, target, routines);
        this.values = factor(problem, true, target, routines);
        this.queriesPerTask = Blocking.groupedRows(
                problem.scores, threads == 1 ? 1 : (long) threads * TASKS_PER_THREAD, AttentionTask.MOST_ROWS);
        this.alignment = Math.max(keys.alignment(), values.alignment());
        this.keyBlock = depth + problem.width <= NARROW_HEADS ? Blocking.MAX_DEPTH : Blocking.MAX_DEPTH / 2;
    }

    private static AttentionFactor factor(
            SizedAttention problem, boolean isValues, Target target, SharedRoutines routines) {
        FactorSource source = isValues ? problem.values : problem.keys;
        int width = isValues ? problem.width : (int) problem.scores.depth();
        Blocking blocking = Blockings.forColumns(target, problem.type, isValues ? width : problem.scores.columns());
        long rows = problem.scores.rows();
        return source.stored != null && problem.ranged && rows > 0 && rows <= GROUP
                ? new InPlaceFactor(
                        isValues,
                        width,
                        source.stored,
                        (int) rows,
                        target.lanes(DType.F32),
                        routines.packer(blocking),
                        routines)
                : new PackedFactor(isValues, width, blocking, source.layout, routines);
    }

    @Override
    public long tasks() {
        return problem.scores.batches() * Multiples.ceilDiv(problem.scores.rows(), queriesPerTask);
    }

    @Override
    protected void reserve(Seat seat) {
        AttentionTask task = AttentionTask.of(seat, problem.type);
        task.reserve(queriesPerTask, problem.width);
        task.scratch.panels(keys.room(keyBlock) + values.room(keyBlock));
        keys.reserve(task.scratch);
        values.reserve(task.scratch);
    }

    @Override
    public void runTask(Worker ofSeat, Seat seat, long number) {
        AttentionWorker worker = (AttentionWorker) ofSeat;
        AttentionTask task = AttentionTask.of(seat, problem.type);
        // Late causal queries see the most keys, so they go first and leave short tasks for the end.
        long blocks = Multiples.ceilDiv(problem.scores.rows(), queriesPerTask);
        long first = (blocks - 1 - number % blocks) * queriesPerTask;
        int rows = (int) Math.min(queriesPerTask, problem.scores.rows() - first);
        worker.selectBatch(number / blocks);
        task.reserve(queriesPerTask, problem.width);
        task.visible.find(worker, problem, first, rows);
        int cluster;
        for (int start = 0; start < rows; start += cluster) {
            cluster = task.visible.selectCluster(start);
            attend(worker, task, first + start, cluster);
        }
    }

    private void attend(AttentionWorker worker, AttentionTask task, long first, int rows) {
        task.start(worker, first, rows);
        for (long key = task.visible.first(0, rows, 0); key < task.end; key += task.blockLength) {
            task.blockStart = key;
            task.blockLength = (int) Math.min(task.end - key, keyBlock - key % keyBlock);
            attendToBlock(worker, task, first, rows);
        }
        for (int row = 0; row < rows; row += GROUP) {
            task.finish(worker, row, Math.min(GROUP, rows - row), problem.options.zeroMaskedRows());
        }
    }

    private void attendToBlock(AttentionWorker worker, AttentionTask task, long first, int rows) {
        int valuesAt = keys.room(task.blockLength);
        task.scratch.panels(valuesAt + values.room(task.blockLength));
        keys.load(worker, task, 0);
        values.load(worker, task, valuesAt);
        for (int row = 0; row < rows; row += GROUP) {
            int height = Math.min(GROUP, rows - row);
            long earliest = task.visible.first(row, height, task.blockStart);
            long to = task.visible.end(row, height, task.blockStart + task.blockLength);
            if (earliest < to) {
                long from = earliest - (earliest - task.blockStart) % alignment;
                queries.rows(worker, task.scratch, first + row, height, 0, keys.width, task.scratch.lines, 0);
                keys.multiply(worker, task, 0, height, from, (int) (to - from), task.scoresAt(), false);
                boolean adds = task.weigh(worker, row, height, from, to);
                values.multiply(worker, task, valuesAt, height, from, (int) (to - from), task.sumsAt(row), adds);
            }
        }
    }
}
