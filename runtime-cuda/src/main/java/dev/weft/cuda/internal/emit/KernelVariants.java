package dev.weft.cuda.internal.emit;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.kernel.AttentionKernel;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.ChainKernel;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.Part;
import dev.weft.internal.kernel.PointwiseKernel;
import dev.weft.internal.kernel.RowKernel;
import dev.weft.internal.kernel.ScatterKernel;
import dev.weft.internal.kernel.Var;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A kernel as a single launch runs it. Dynamic sizes are arguments, so most kernels have one variant; another arises
 * only where indices need 64 bits, a row outgrows the registers, or a product's sizes call for another tile.
 * Thread-safe.
 */
final class KernelVariants {
    /** Leaves room for the threads and tiles that overhang the end of a loop. */
    private static final double LARGEST_NARROW_INDEX = Integer.MAX_VALUE - (1 << 16);

    private static final LaunchSizes MODERATE = LaunchSizes.all(16);

    private final Kernel kernel;
    private final List<Buffer> buffers;
    private final List<String> dimensions;
    private final List<Index> indices;
    private final Function<LaunchSizes, Emitter> emitters;
    private final Map<Variant, Source> sources = new ConcurrentHashMap<>();

    private record Variant(Emitter emitter, boolean wide) {}

    KernelVariants(Kernel kernel, int architecture) {
        this.kernel = kernel;
        buffers = Stream.concat(kernel.reads().stream(), kernel.writes().stream())
                .distinct()
                .sorted(Comparator.comparingInt(Buffer::slot))
                .toList();
        indices = kernel.indices();
        dimensions = dimensions(kernel, indices);
        emitters = switch (kernel.shape()) {
            case POINTWISE -> always(new CudaPointwiseEmitter((PointwiseKernel) kernel));
            case ROW -> new RowPlanner((RowKernel) kernel)::emitterFor;
            case CONTRACTION -> new ContractionPlanner((ContractionKernel) kernel, architecture)::emitterFor;
            case ATTENTION -> new AttentionPlanner((AttentionKernel) kernel, architecture)::emitterFor;
            case CHAIN -> always(new CudaChainEmitter((ChainKernel) kernel));
            case CONVOLUTION -> throw new IllegalArgumentException("the CUDA backend asks for no convolution kernels");
            case ROUTINE -> throw new IllegalArgumentException("a routine has launches of its own");
            case SCATTER -> always(new CudaScatterEmitter((ScatterKernel) kernel));
        };
    }

    private static Function<LaunchSizes, Emitter> always(Emitter emitter) {
        return sizes -> emitter;
    }

    private static List<String> dimensions(Kernel kernel, List<Index> indices) {
        Set<String> names = new TreeSet<>(Comparator.comparingInt(Kernel::sizePosition));
        kernel.nests()
                .forEach(nest -> nest.forEach(loop -> names.addAll(loop.extent().symbols())));
        for (Index index : indices.stream()
                .flatMap(outer -> outer.withDividends().stream())
                .toList()) {
            names.addAll(index.offset().symbols());
            index.terms().forEach((part, weight) -> {
                names.addAll(weight.symbols());
                if (part instanceof Part.Division division) {
                    names.addAll(division.divisor().symbols());
                } else if (part instanceof Part.Lookup lookup) {
                    names.addAll(lookup.bound().symbols());
                }
            });
        }
        return List.copyOf(names);
    }

    /** Returns how many buffers a launch must be given. */
    int slotCount() {
        return buffers.isEmpty() ? 0 : buffers.get(buffers.size() - 1).slot() + 1;
    }

    /** Returns how many size arguments a launch must be given. */
    int sizeCount() {
        return dimensions.isEmpty() ? 0 : Kernel.sizePosition(dimensions.get(dimensions.size() - 1)) + 1;
    }

    Emitter emitter(LaunchSizes sizes) {
        return emitters.apply(sizes);
    }

    /** Returns the variant that moderate sizes use. */
    Source typicalSource() {
        return source(emitter(MODERATE), LaunchSizes.all(1));
    }

    /** Plans the launch, or returns nothing if there is no work at these sizes. */
    Optional<GridLaunch> launch(LaunchSizes sizes) {
        Emitter emitter = emitter(sizes);
        long blocks = emitter.blocks(sizes);
        if (blocks > Integer.MAX_VALUE) {
            throw new InvalidInputException(
                    "a kernel needs " + blocks + " blocks of threads, and CUDA launches at most " + Integer.MAX_VALUE
                            + ". Work in smaller batches.");
        }
        if (blocks == 0) {
            return Optional.empty();
        }
        int[] slots = buffers.stream().mapToInt(Buffer::slot).toArray();
        long[] scalars = LongStream.concat(
                        dimensions.stream().mapToLong(sizes.bindings()),
                        emitter.settings(sizes).values().stream().mapToLong(Long::longValue))
                .toArray();
        return Optional.of(new GridLaunch(source(emitter, sizes), (int) blocks, slots, scalars));
    }

    private Source source(Emitter emitter, LaunchSizes sizes) {
        return sources.computeIfAbsent(new Variant(emitter, needsWideIndices(emitter, sizes)), variant -> {
            List<String> scalars = new ArrayList<>(dimensions);
            scalars.addAll(emitter.settings(sizes).keySet());
            return KernelFile.write(kernel, buffers, scalars, emitter, variant.wide());
        });
    }

    private boolean needsWideIndices(Emitter emitter, LaunchSizes sizes) {
        double largest = (double) emitter.blocks(sizes) * Emitter.THREADS;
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
