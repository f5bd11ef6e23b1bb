package dev.weft.cpu.internal.load;

import dev.weft.cpu.internal.hotspot.VectorLoop;
import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.launch.Seat;
import dev.weft.cpu.internal.launch.Transposer;
import dev.weft.cpu.internal.launch.Worker;
import dev.weft.cpu.internal.launch.Workload;
import java.util.List;

/** A kernel of any shape on the second tier. */
public final class GeneratedKernel implements KernelForm {
    private final Class<? extends Worker> type;
    private final List<Class<? extends VectorLoop>> loops;
    private final Workload workload;
    private final Transposer[] transposers;

    GeneratedKernel(
            Class<? extends Worker> type,
            List<Class<? extends VectorLoop>> loops,
            Workload workload,
            Transposer[] transposers) {
        this.type = type;
        this.loops = loops;
        this.workload = workload;
        this.transposers = transposers;
    }

    /** Returns an instance of each vector loop that the kernel calls, to practise. */
    public List<VectorLoop> loops() {
        return loops.stream().<VectorLoop>map(GeneratedClassLoader::instantiate).toList();
    }

    boolean calls(Class<? extends VectorLoop> loop) {
        return loops.contains(loop);
    }

    @Override
    public Workload workload() {
        return workload;
    }

    @Override
    public long[] sizes(long[] arguments) {
        return arguments;
    }

    @Override
    public Worker create(Seat seat) {
        Worker worker = GeneratedClassLoader.instantiate(type);
        worker.equip(transposers);
        return worker;
    }
}
