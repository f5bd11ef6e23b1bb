package dev.weft.cuda.internal;

import dev.weft.cuda.internal.driver.DeviceMemory;
import dev.weft.cuda.internal.driver.LoadedKernel;
import dev.weft.cuda.internal.emit.CudaKernel;
import dev.weft.internal.exec.BoundStep;
import dev.weft.internal.exec.PreparedStep;
import dev.weft.internal.kernel.Buffer;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A kernel with its variants that have been loaded so far. */
final class CudaStep implements PreparedStep {
    private final CudaKernel kernel;
    private final KernelLoader loader;
    private final Map<CudaKernel.Source, LoadedKernel> variants = new ConcurrentHashMap<>();

    CudaStep(CudaKernel kernel, KernelLoader loader) {
        this.kernel = kernel;
        this.loader = loader;
    }

    void loadTypicalVariant() {
        load(kernel.typicalSource());
    }

    @Override
    public BoundStep bind(long[] arguments) {
        return kernel.plan(arguments).map(this::bind).orElse((lane, buffers) -> {});
    }

    private BoundStep bind(CudaKernel.Launch launch) {
        LoadedKernel loaded = load(launch.source());
        int[] slots = kernel.buffers().stream().mapToInt(Buffer::slot).toArray();
        long[] scalars = launch.scalars();
        return (lane, buffers) -> {
            DeviceMemory[] memory = new DeviceMemory[slots.length];
            Arrays.setAll(memory, i -> (DeviceMemory) buffers[slots[i]]);
            ((CudaLane) lane).stream().launch(loaded, launch.blocks(), CudaKernel.THREADS, memory, scalars);
        };
    }

    private LoadedKernel load(CudaKernel.Source source) {
        return variants.computeIfAbsent(source, loader::load);
    }
}
