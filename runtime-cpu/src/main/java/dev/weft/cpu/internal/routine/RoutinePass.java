package dev.weft.cpu.internal.routine;

import dev.weft.cpu.internal.launch.CpuLane;
import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.launch.Launch;
import dev.weft.cpu.internal.launch.Seat;
import dev.weft.cpu.internal.launch.Worker;
import dev.weft.cpu.internal.launch.Workload;
import dev.weft.internal.backend.BoundStep;
import dev.weft.internal.backend.Lane;
import dev.weft.internal.size.Size;

/** A part of a routine that threads share, as ranges of independent units. It ends before the next one begins. */
final class RoutinePass extends Launch implements BoundStep {
    /** Works on the units from {@code from} up to {@code to}. The results do not depend on how the units are divided. */
    interface Body {
        void run(RoutineWorker worker, int from, int to);
    }

    /** All routines share a seat's worker. A launch's only argument is its number of units. */
    private static final class SharedForm implements KernelForm {
        @Override
        public Worker create(Seat seat) {
            return new RoutineWorker(seat);
        }

        @Override
        public Workload workload() {
            return Workload.ofBlocks(Size.ONE, Size.ONE);
        }

        @Override
        public long[] sizes(long[] arguments) {
            return arguments;
        }
    }

    private static final KernelForm FORM = new SharedForm();
    private static final int TASKS_PER_THREAD = 8;

    private final int units;
    private final int tasks;
    private final Body body;

    RoutinePass(int units, int threads, Body body) {
        super(FORM, new long[0], threads);
        this.units = units;
        this.tasks = Math.min(units, threads == 1 ? 1 : threads * TASKS_PER_THREAD);
        this.body = body;
    }

    /** Returns where one of so many equal parts of a range begins. */
    static int boundary(int length, long part, int parts) {
        return (int) (length * part / parts);
    }

    @Override
    public long tasks() {
        return tasks;
    }

    @Override
    public void runTask(Worker worker, Seat seat, long task) {
        RoutineWorker own = (RoutineWorker) worker;
        body.run(own, boundary(units, task, tasks), boundary(units, task + 1, tasks));
        own.keys.release();
        own.otherKeys.release();
    }

    @Override
    public void launch(Lane lane, Object[] buffers) {
        ((CpuLane) lane).run(this, buffers);
    }
}
