package dev.weft.cpu.internal.routine;

import dev.weft.internal.array.ConstantData;
import dev.weft.internal.backend.KernelSource;
import dev.weft.internal.backend.PreparedStep;
import dev.weft.internal.graph.RoutineKind;
import dev.weft.internal.kernel.KernelPrinter;
import dev.weft.internal.kernel.RoutineKernel;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.DoubleToIntFunction;

/** The routines, as plain Java that ships in the jar. */
public final class CpuRoutines {
    /** Adds the passes for a kernel whose sizes are constants, and which has something to compute. */
    private interface RoutinePlanner extends BiConsumer<RoutineKernel, RoutinePasses> {}

    private CpuRoutines() {}

    /**
     * Returns the step for a kernel.
     *
     * @param constants by position, the operands that are known now. One that the graph has as a constant may be absent.
     * @param threadsForWork gives the number of threads that some work is worth
     */
    public static PreparedStep prepare(
            RoutineKernel kernel, Map<Integer, ConstantData> constants, DoubleToIntFunction threadsForWork) {
        RoutinePlanner planner = switch (kernel.op().routine()) {
            case SORT -> CpuRoutines::sort;
            case SEARCH -> CpuRoutines::search;
            case COMPACT -> CpuRoutines::compact;
            case FOURIER, REAL_FOURIER -> fourier();
            case SUPPRESS -> CpuRoutines::suppress;
            case FOREST -> new ForestVotes(kernel, constants)::plan;
        };
        return arguments -> {
            RoutineKernel sized = kernel.at(arguments);
            RoutinePasses passes = new RoutinePasses(kernel.slots(), threadsForWork);
            if (!sized.isEmpty()) {
                planner.accept(sized, passes);
            }
            return passes.toStep();
        };
    }

    /** Returns a note in place of source, as none is generated. */
    public static KernelSource source(RoutineKernel kernel) {
        String description = KernelPrinter.print(kernel);
        return new KernelSource(
                "Routine_" + Integer.toHexString(description.hashCode()) + ".java",
                "// Part of the runtime: " + description);
    }

    private static void sort(RoutineKernel kernel, RoutinePasses passes) {
        new RowSort(
                        kernel.type(0).dtype(),
                        kernel.rows(0),
                        kernel.rowLength(0),
                        kernel.rowLength(1),
                        kernel.op().flag(RoutineKind.DESCENDING))
                .plan(passes);
    }

    private static void search(RoutineKernel kernel, RoutinePasses passes) {
        new RowSearch(
                        kernel.rows(0),
                        kernel.rowLength(0),
                        kernel.rowLength(1),
                        kernel.op().flag(RoutineKind.AFTER_EQUAL))
                .plan(passes);
    }

    private static void compact(RoutineKernel kernel, RoutinePasses passes) {
        new Compaction(kernel.rowLength(0), kernel.rowLength(1)).plan(passes);
    }

    /** The number of rows changes far more often than their length, so the tables of the last length are kept. */
    private static RoutinePlanner fourier() {
        AtomicReference<FourierTransform> last = new AtomicReference<>();
        return (kernel, passes) -> {
            FourierTransform transform = last.get();
            if (transform == null || transform.samples() != kernel.rowLength(0)) {
                transform = new FourierTransform(kernel);
                last.set(transform);
            }
            transform.plan(passes, kernel.rows(0));
        };
    }

    private static void suppress(RoutineKernel kernel, RoutinePasses passes) {
        int classes = (int) kernel.type(1).shape().get(1).constant();
        new Suppression(kernel.rows(1), classes, kernel.rowLength(1), kernel.rowLength(kernel.slots() - 1))
                .plan(passes);
    }
}
