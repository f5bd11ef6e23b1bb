package dev.weft.cuda.internal;

import dev.weft.cuda.internal.driver.Gpu;
import dev.weft.cuda.internal.emit.CudaKernel;
import dev.weft.cuda.internal.emit.LaunchPlanner;
import dev.weft.cuda.internal.emit.Source;
import dev.weft.cuda.internal.nvrtc.CubinCache;
import dev.weft.cuda.internal.nvrtc.Toolchain;
import dev.weft.cuda.internal.routine.CudaRoutines;
import dev.weft.internal.array.BlockLayout;
import dev.weft.internal.backend.Backend;
import dev.weft.internal.backend.KernelSource;
import dev.weft.internal.backend.Lane;
import dev.weft.internal.backend.Memory;
import dev.weft.internal.backend.PreparedStep;
import dev.weft.internal.backend.StepRequest;
import dev.weft.internal.kernel.BlockLoads;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.RoutineKernel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Runs kernels on one GPU. Until it connects, it touches neither the driver nor NVRTC. */
final class CudaBackend implements Backend {
    /** The architecture for which source is shown when there may be no GPU to ask. */
    private static final int SHOWN_ARCHITECTURE = 80;

    private static final Map<Integer, Connection> CONNECTIONS = new ConcurrentHashMap<>();

    private final int ordinal;

    /** What all backends of one GPU share. */
    private record Connection(Gpu gpu, GpuMemory memory, KernelLoader loader) {
        static Connection open(int ordinal) {
            Gpu gpu = Gpu.open(ordinal);
            Toolchain toolchain = Toolchain.choose(gpu.architecture(), gpu.driverVersion());
            KernelLoader loader = new KernelLoader(gpu, toolchain, CubinCache.standard());
            return new Connection(gpu, new GpuMemory(gpu), loader);
        }
    }

    /** A kernel with the layouts of its block-quantised weights, by slot. */
    private record PackedKernel(Kernel kernel, Map<Integer, BlockLayout> layouts) {
        static PackedKernel of(StepRequest step) {
            Map<Integer, BlockLayout> layouts = new HashMap<>();
            step.constants()
                    .forEach((slot, constant) -> Optional.ofNullable(constant.blocks())
                            .ifPresent(blocks -> layouts.put(slot, blocks.layout())));
            return new PackedKernel(step.kernel(), layouts);
        }

        Kernel decoding() {
            return layouts.isEmpty() ? kernel : BlockLoads.decode(kernel, layouts);
        }
    }

    CudaBackend(int ordinal) {
        this.ordinal = ordinal;
    }

    @Override
    public KernelSource source(Kernel kernel) {
        Source source = Source.join(planner(kernel, SHOWN_ARCHITECTURE).typicalSources());
        return new KernelSource(source.name() + ".cu", source.text());
    }

    @Override
    public boolean favoursHalfProducts() {
        return true;
    }

    @Override
    public void connect() {
        connection();
    }

    @Override
    public Memory memory() {
        return connection().memory();
    }

    @Override
    public List<PreparedStep> prepare(List<StepRequest> steps) {
        Connection connection = connection();
        Map<PackedKernel, CudaStep> distinct = new HashMap<>();
        List<PreparedStep> prepared = new ArrayList<>();
        for (StepRequest step : steps) {
            prepared.add(distinct.computeIfAbsent(
                    PackedKernel.of(step),
                    wanted -> new CudaStep(
                            planner(wanted.decoding(), connection.loader().architecture()), connection.loader())));
        }
        List.copyOf(distinct.values()).parallelStream().forEach(CudaStep::loadTypicalVariant);
        return prepared;
    }

    @Override
    public Lane openLane() {
        return new CudaLane(connection().gpu());
    }

    private static LaunchPlanner planner(Kernel kernel, int architecture) {
        return kernel instanceof RoutineKernel routine
                ? new CudaRoutines(routine)
                : new CudaKernel(kernel, architecture);
    }

    private Connection connection() {
        return CONNECTIONS.computeIfAbsent(ordinal, Connection::open);
    }
}
