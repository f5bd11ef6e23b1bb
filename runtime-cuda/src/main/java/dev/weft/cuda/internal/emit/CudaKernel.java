package dev.weft.cuda.internal.emit;

import dev.weft.internal.kernel.Kernel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A kernel as CUDA runs it: in one launch, or in stages where that would have too few blocks. Thread-safe. */
public final class CudaKernel implements LaunchPlanner {
    private final KernelVariants whole;
    private final int architecture;

    private final Map<Splitter, Stages> staged = new ConcurrentHashMap<>();

    /** Plans for a GPU of this architecture, as in {@code sm_80}. */
    public CudaKernel(Kernel kernel, int architecture) {
        this.whole = new KernelVariants(kernel, architecture);
        this.architecture = architecture;
    }

    @Override
    public List<Source> typicalSources() {
        List<Source> known =
                whole.sizeCount() > 0 ? List.of() : plan(new long[0]).sources();
        return known.isEmpty() ? List.of(whole.typicalSource()) : known;
    }

    @Override
    public Work plan(long[] arguments) {
        LaunchSizes sizes = LaunchSizes.of(arguments);
        Emitter emitter = whole.emitter(sizes);
        long blocks = emitter.blocks(sizes);
        Splitter splitter = emitter.splitter().orElse(null);
        if (splitter != null && blocks > 0 && blocks <= Splitter.MOST_BLOCKS && splitter.isLong(sizes)) {
            return staged.computeIfAbsent(
                            splitter, key -> new Stages(splitter, whole.slotCount(), whole.sizeCount(), architecture))
                    .plan(arguments);
        }
        return new Work(whole.launch(sizes).stream().toList(), whole.slotCount(), new long[0]);
    }
}
