package dev.weft.cuda.internal.emit;

import dev.weft.internal.kernel.AttentionKernel;
import dev.weft.internal.kernel.Expr;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Chooses the largest tiles of queries and keys that fit in shared memory and leave enough blocks. */
final class AttentionPlanner {
    /** What a kernel may declare on every architecture. */
    private static final int SHARED_BYTES = 48 << 10;

    /** The queries of wider heads do not fit in shared memory, at as many as tensor cores take. */
    private static final int WIDEST_FOR_TENSOR_CORES = 128;

    private record Tiling(int rows, int keys) {}

    /** The last fits the widest heads. */
    private static final List<Tiling> TILINGS = List.of(
            new Tiling(4, 64),
            new Tiling(4, 32),
            new Tiling(2, 32),
            new Tiling(1, 64),
            new Tiling(1, 32),
            new Tiling(1, 16));

    private final AttentionKernel kernel;
    private final int largeQueries;
    private final Emitter large;
    private final Emitter small;

    AttentionPlanner(AttentionKernel kernel, int architecture) {
        this.kernel = kernel;
        int depth = (int) kernel.d().extent().constant();
        int width = (int) kernel.e().extent().constant();
        List<Expr> widened = List.of(kernel.query(), kernel.key(), kernel.value());
        List<Expr> halves = TensorCoreMultiplier.halves(widened, architecture)
                .filter(any -> Math.max(depth, width) <= WIDEST_FOR_TENSOR_CORES)
                .orElse(null);
        Stream<AttentionMultiplier> candidates = TILINGS.stream()
                .map(tiling -> halves == null
                        ? new RegisterAttention(kernel.accumulator(), tiling.rows(), tiling.keys(), depth, width)
                        : new TensorCoreAttention(halves.get(0).dtype(), tiling.keys(), depth, width));
        List<AttentionMultiplier> fitting =
                candidates.filter(tiles -> tiles.sharedBytes() <= SHARED_BYTES).toList();
        AttentionMultiplier largest = fitting.get(0);
        AttentionMultiplier fewest = fitting.stream()
                .min(Comparator.comparingInt(AttentionMultiplier::queries))
                .orElseThrow();
        List<Expr> operands = halves == null ? widened : halves;
        largeQueries = largest.queries();
        large = new CudaAttentionEmitter(kernel, operands, largest);
        small = fewest.equals(largest) ? large : new CudaAttentionEmitter(kernel, operands, fewest);
    }

    Emitter emitterFor(LaunchSizes sizes) {
        boolean fills =
                sizes.value(kernel.m().extent()) > largeQueries / 2 && large.blocks(sizes) >= Emitter.ENOUGH_BLOCKS;
        return fills ? large : small;
    }
}
