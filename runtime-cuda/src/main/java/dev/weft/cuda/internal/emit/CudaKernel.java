package dev.weft.cuda.internal.emit;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.CanonicalKernel;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.PointwiseKernel;
import dev.weft.internal.kernel.RowKernel;
import dev.weft.internal.kernel.ScatterKernel;
import dev.weft.internal.kernel.Var;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A kernel as CUDA runs it. Dynamic sizes are arguments, so most kernels have one variant; another arises only where
 * indices need 64 bits, or where a contraction's sizes call for a different tile. It may be used from many threads.
 */
public final class CudaKernel {
    public static final int THREADS = Emitter.THREADS;

    /** Leaves room for the threads and tiles that overhang the end of a loop. */
    private static final double LARGEST_NARROW_INDEX = Integer.MAX_VALUE - (1 << 16);

    private final Kernel kernel;
    private final List<Buffer> buffers;
    private final List<String> dimensions;
    private final List<Index> indices;
    private final Function<Sizes, Emitter> emitters;
    private final Map<Variant, Source> sources = new ConcurrentHashMap<>();

    /** A self-contained CUDA C file, with one kernel of this name. */
    public record Source(String name, String text) {}

    /**
     * How to launch at some sizes.
     *
     * @param scalars the arguments that follow the addresses of the {@linkplain #buffers() buffers}
     */
    public record Launch(Source source, int blocks, long[] scalars) {}

    private record Variant(Emitter emitter, boolean wide) {}

    /** Plans for a GPU of this architecture, as in {@code sm_80}. */
    public CudaKernel(Kernel kernel, int architecture) {
        this.kernel = kernel;
        buffers = Stream.concat(kernel.reads().stream(), kernel.writes().stream())
                .distinct()
                .sorted(Comparator.comparingInt(Buffer::slot))
                .toList();
        indices = kernel.indices();
        dimensions = CanonicalKernel.of(kernel).dimensions().stream()
                .sorted(Comparator.comparingInt(Kernel::sizePosition))
                .toList();
        emitters = switch (kernel.shape()) {
            case POINTWISE -> always(new PointwiseEmitter((PointwiseKernel) kernel));
            case ROW -> always(new RowEmitter((RowKernel) kernel));
            case CONTRACTION -> new ContractionPlanner((ContractionKernel) kernel, architecture)::emitterFor;
            case SCATTER -> always(new ScatterEmitter((ScatterKernel) kernel));
        };
    }

    private static Function<Sizes, Emitter> always(Emitter emitter) {
        return sizes -> emitter;
    }

    /** Returns the buffers whose addresses are the first arguments. */
    public List<Buffer> buffers() {
        return buffers;
    }

    /** Returns the variant that moderate sizes use, which for a kernel of fixed sizes is the only one. */
    public Source typicalSource() {
        Emitter emitter = emitters.apply(Sizes.TYPICAL);
        return source(emitter, Sizes.all(1));
    }

    /** Plans a launch, or returns nothing if there is no work at these sizes. */
    public Optional<Launch> plan(long[] arguments) {
        Sizes sizes = Sizes.of(arguments);
        Emitter emitter = emitters.apply(sizes);
        long blocks = emitter.blocks(sizes);
        if (blocks > Integer.MAX_VALUE) {
            throw new InvalidInputException(
                    "a kernel needs " + blocks + " blocks of threads, and CUDA launches at most " + Integer.MAX_VALUE
                            + ". Work in smaller batches.");
        }
        if (blocks == 0) {
            return Optional.empty();
        }
        long[] scalars = LongStream.concat(
                        dimensions.stream().mapToLong(sizes.bindings()),
                        emitter.settings(sizes).values().stream().mapToLong(Long::longValue))
                .toArray();
        return Optional.of(new Launch(source(emitter, sizes), (int) blocks, scalars));
    }

    private Source source(Emitter emitter, Sizes sizes) {
        return sources.computeIfAbsent(new Variant(emitter, needsWideIndices(emitter, sizes)), variant -> {
            List<String> scalars = new ArrayList<>(dimensions);
            scalars.addAll(emitter.settings(sizes).keySet());
            return KernelFile.write(kernel, buffers, scalars, emitter, variant.wide());
        });
    }

    private boolean needsWideIndices(Emitter emitter, Sizes sizes) {
        double largest = (double) emitter.blocks(sizes) * THREADS;
        for (List<Var> nest : kernel.nests()) {
            double iterations = 1;
            for (Var loop : nest) {
                iterations *= Math.max(1, sizes.magnitude(loop.extent()));
            }
            largest = Math.max(largest, iterations);
        }
        for (Index index : indices) {
            largest = Math.max(largest, sizes.magnitude(index));
        }
        return largest > LARGEST_NARROW_INDEX;
    }
}
