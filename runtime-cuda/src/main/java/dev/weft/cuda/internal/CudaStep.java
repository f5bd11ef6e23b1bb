package dev.weft.cuda.internal;

import dev.weft.cuda.internal.driver.DeviceMemory;
import dev.weft.cuda.internal.driver.LoadedKernel;
import dev.weft.cuda.internal.emit.GridLaunch;
import dev.weft.cuda.internal.emit.LaunchPlanner;
import dev.weft.cuda.internal.emit.Source;
import dev.weft.internal.backend.BoundStep;
import dev.weft.internal.backend.Lane;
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
        return new BoundStep() {
            @Override
            public void launch(Lane lane, Object[] buffers) {
                enqueue(work, loaded, (CudaLane) lane, buffers);
            }

            @Override
            public void reserve(Lane lane, int bufferCount) {
                reserveTemporaries(work, (CudaLane) lane);
            }
        };
    }

    /** Allocates just those that the launches name, so that a full device fails a commit before its first write. */
    private static void reserveTemporaries(LaunchPlanner.Work work, CudaLane lane) {
        for (GridLaunch launch : work.launches()) {
            for (int slot : launch.slots()) {
                if (slot >= work.firstTemporarySlot()) {
                    temporary(work, lane, slot);
                }
            }
        }
    }

    private static DeviceMemory temporary(LaunchPlanner.Work work, CudaLane lane, int slot) {
        int position = slot - work.firstTemporarySlot();
        return lane.temporary(position, work.temporaryBytes()[position]);
    }

    private static void enqueue(LaunchPlanner.Work work, List<LoadedKernel> loaded, CudaLane lane, Object[] buffers) {
        for (int i = 0; i < loaded.size(); i++) {
            GridLaunch launch = work.launches().get(i);
            DeviceMemory[] memory = new DeviceMemory[launch.slots().length];
            for (int position = 0; position < memory.length; position++) {
                int slot = launch.slots()[position];
                memory[position] =
                        slot < work.firstTemporarySlot() ? (DeviceMemory) buffers[slot] : temporary(work, lane, slot);
            }
            lane.stream().launch(loaded.get(i), launch.blocks(), launch.threads(), memory, launch.scalars());
        }
    }

    private LoadedKernel load(Source source) {
        return variants.computeIfAbsent(source, loader::load);
    }
}
