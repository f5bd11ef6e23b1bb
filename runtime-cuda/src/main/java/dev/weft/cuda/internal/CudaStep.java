package dev.weft.cuda.internal;

import dev.weft.cuda.internal.driver.DeviceMemory;
import dev.weft.cuda.internal.driver.LoadedKernel;
import dev.weft.cuda.internal.emit.GridLaunch;
import dev.weft.cuda.internal.emit.LaunchPlanner;
import dev.weft.cuda.internal.emit.Source;
import dev.weft.internal.backend.BoundStep;
import dev.weft.internal.backend.PreparedStep;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A kernel with those of its variants and stages that have been loaded so far. */
final class CudaStep implements PreparedStep {
    private final LaunchPlanner kernel;
    private final KernelLoader loader;
    private final Map<Source, LoadedKernel> variants = new ConcurrentHashMap<>();

    CudaStep(LaunchPlanner kernel, KernelLoader loader) {
        this.kernel = kernel;
        this.loader = loader;
    }

    void loadTypicalVariant() {
        kernel.typicalSources().forEach(this::load);
    }

    @Override
    public BoundStep bind(long[] arguments) {
        LaunchPlanner.Work work = kernel.plan(arguments);
        List<LoadedKernel> loaded =
                work.launches().stream().map(launch -> load(launch.source())).toList();
        return (lane, buffers) -> launch(work, loaded, (CudaLane) lane, buffers);
    }

    private static void launch(LaunchPlanner.Work work, List<LoadedKernel> loaded, CudaLane lane, Object[] buffers) {
        for (int i = 0; i < loaded.size(); i++) {
            GridLaunch launch = work.launches().get(i);
            DeviceMemory[] memory = new DeviceMemory[launch.slots().length];
            for (int position = 0; position < memory.length; position++) {
                int slot = launch.slots()[position];
                int temporary = slot - work.firstTemporarySlot();
                memory[position] = temporary < 0
                        ? (DeviceMemory) buffers[slot]
                        : lane.temporary(temporary, work.temporaryBytes()[temporary]);
            }
            lane.stream().launch(loaded.get(i), launch.blocks(), launch.threads(), memory, launch.scalars());
        }
    }

    private LoadedKernel load(Source source) {
        return variants.computeIfAbsent(source, loader::load);
    }
}
