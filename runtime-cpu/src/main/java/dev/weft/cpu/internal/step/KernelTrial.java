package dev.weft.cpu.internal.step;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Trial;
import dev.weft.cpu.internal.hotspot.VectorLoop;
import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.launch.Launch;
import dev.weft.cpu.internal.launch.Seat;
import dev.weft.cpu.internal.launch.Worker;
import dev.weft.cpu.internal.load.GeneratedKernel;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Makes the trial of a generated kernel. It races on tasks of a real launch, which is divided as if for very many threads. */
final class KernelTrial {
    /** Enough for C2 to see loops that it should unroll. */
    private static final int PRACTICE_VECTORS = 16;

    /** Enough to fill the first tier's blocks, which makes the race fair. */
    private static final double RACE_ELEMENTS = 8192;

    /** The search for a product's blocks takes long beyond this. */
    private static final int MOST_THREADS_FOR_A_PRODUCT = 32;

    /** Multiples of this number are spread evenly, however few are taken. */
    private static final double GOLDEN_RATIO = 0.618_033_988_749_895;

    /** Of so many rounds, two take the first and the last task, which may have branches that no other has. */
    private static final int EDGE_PERIOD = 16;

    private final KernelStep.Work work;
    private final StepContext context;
    private final PracticeBuffers source;
    private final Seat seat = new Seat();

    /** Allocated for the first race, as many trials wait for the JIT at once. */
    private @Nullable Object @Nullable [] buffers;

    KernelTrial(KernelStep.Work work, StepContext context, PracticeBuffers source) {
        this.work = work;
        this.context = context;
        this.source = source;
    }

    Trial between(GeneratedKernel generated, KernelForm interpreted) {
        Launch challenger = divided(generated, RACE_ELEMENTS);
        Launch incumbent = divided(interpreted, RACE_ELEMENTS);
        List<VectorLoop> loops = generated.loops();
        int elements = PRACTICE_VECTORS * context.cache().target().lanes(DType.F32);
        return new Trial(
                Trial.drill(round -> practise(loops, elements), () -> practise(loops, 0)),
                Trial.DRILLS,
                exercise(challenger),
                exercise(incumbent),
                (double) challenger.tasks() / (double) incumbent.tasks());
    }

    private static void practise(List<VectorLoop> loops, int elements) {
        for (int i = 0; i < loops.size(); i++) {
            loops.get(i).practise(elements);
        }
    }

    private Launch divided(KernelForm form, double elementsPerTask) {
        double threads = work.elements() / elementsPerTask / form.workload().tasksPerThread();
        int most = work.depth() > 0 ? MOST_THREADS_FOR_A_PRODUCT : Integer.MAX_VALUE;
        return work.launcher().launch(form, (int) Math.max(1, Math.min(most, threads)), new CodeChoice(context));
    }

    private IntConsumer exercise(Launch launch) {
        return round -> {
            if (buffers == null) {
                buffers = source.allocate();
            }
            Worker worker = launch.enter(seat, buffers);
            long last = launch.tasks() - 1;
            launch.runTask(
                    worker,
                    seat,
                    round % EDGE_PERIOD < 2
                            ? round % EDGE_PERIOD * last
                            : (long) (round * GOLDEN_RATIO % 1 * (double) launch.tasks()));
            worker.unbind();
        };
    }
}
