package dev.weft.cpu.internal.step;

import dev.weft.cpu.internal.launch.ChunkedLaunch;
import dev.weft.cpu.internal.product.Blocking;
import dev.weft.cpu.internal.product.ProductSize;
import dev.weft.internal.backend.BoundStep;
import dev.weft.internal.backend.PreparedStep;
import dev.weft.internal.kernel.AttentionChunks;
import dev.weft.internal.kernel.AttentionKernel;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;

/** Attention over ranges of keys. Where few heads have few queries, as in decoding, it cuts the keys into chunks for threads to share. */
final class RangedAttentionStep implements PreparedStep {
    /** The chunks decide the order of the sums, so their number follows from shapes alone. */
    private static final int WANTED_TASKS = 8;

    /** A shorter chunk does not repay the launch that joins them. */
    private static final int SHORTEST_CHUNK = 384;

    private record CutKeys(AttentionStep parts, RowStep join, Size temporaryLength) {}

    private final AttentionKernel kernel;
    private final StepContext context;
    private final int slots;
    private final AttentionStep whole;
    private final Map<Integer, CutKeys> chunked = new ConcurrentHashMap<>();

    RangedAttentionStep(AttentionKernel kernel, StepContext context) {
        this.kernel = kernel;
        this.context = context;
        this.whole = new AttentionStep(kernel, context);
        this.slots = whole.forms.slots().count();
    }

    @Override
    public BoundStep bind(long[] arguments) {
        ToLongFunction<String> sizes = Kernel.sizes(arguments);
        ProductSize scores = KernelStep.sizeOf(kernel.batch(), kernel.m(), kernel.n(), kernel.d(), sizes);
        int chunks = Integer.highestOneBit((int) (WANTED_TASKS / Math.max(1, scores.batches())));
        if (chunks <= 1 || scores.rows() > Blocking.GROUP || scores.columns() <= SHORTEST_CHUNK) {
            return whole.bind(arguments);
        }
        CutKeys form = chunked.computeIfAbsent(chunks, this::cut);
        return new ChunkedLaunch(
                List.of(form.parts.bind(arguments), form.join.bind(arguments)),
                slots,
                List.of(new ChunkedLaunch.Temporary(kernel.accumulator(), form.temporaryLength.evaluate(sizes))));
    }

    @Override
    public boolean isInterpreted() {
        return whole.isInterpreted() && chunked.values().stream().allMatch(form -> form.parts.isInterpreted());
    }

    @Override
    public boolean awaitsFasterCode() {
        return whole.awaitsFasterCode();
    }

    private CutKeys cut(int chunks) {
        AttentionChunks split = AttentionChunks.of(kernel, slots, chunks, SHORTEST_CHUNK);
        return new CutKeys(
                new AttentionStep(split.parts(), context),
                new RowStep(split.join(), context),
                split.temporary().count());
    }
}
