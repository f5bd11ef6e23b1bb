package dev.weft.cuda.internal.routine;

import dev.weft.cuda.internal.emit.LaunchPlanner;
import dev.weft.cuda.internal.emit.Source;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.kernel.RoutineKernel;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.function.BiConsumer;

/** A routine, as launches of kernels that are written out in CUDA C. */
public record CudaRoutines(RoutineKernel kernel) implements LaunchPlanner {
    private static final Size MODERATE = Size.of(16);

    /** Refuses a routine that CUDA lacks as its program is compiled, and not only when it runs. */
    public CudaRoutines {
        planner(kernel);
    }

    @Override
    public List<Source> typicalSources() {
        return plan(kernel.withSizes(size -> size.isConstant() ? size : MODERATE))
                .sources();
    }

    @Override
    public Work plan(long[] arguments) {
        return plan(kernel.at(arguments));
    }

    private static BiConsumer<RoutineKernel, RoutineLaunches> planner(RoutineKernel kernel) {
        return switch (kernel.op().routine()) {
            case SORT -> MergeSort::sort;
            case SEARCH -> MergeSort::search;
            case COMPACT -> Selections::compact;
            case FOURIER -> FourierLaunches::complex;
            case REAL_FOURIER -> FourierLaunches::real;
            case SUPPRESS -> Selections::suppress;
            case FOREST ->
                throw new UnsupportedModelException(
                        "unsupported on CUDA: tree ensembles (ai.onnx.ml.TreeEnsemble, TreeEnsembleClassifier and"
                                + " TreeEnsembleRegressor). Run this model on the CPU.");
        };
    }

    private static Work plan(RoutineKernel sized) {
        RoutineLaunches launches = new RoutineLaunches(sized.slots());
        if (!sized.isEmpty()) {
            planner(sized).accept(sized, launches);
        }
        return launches.toWork();
    }
}
