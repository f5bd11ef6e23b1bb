package dev.weft.cpu.internal.launch;

/** Launches a pointwise, row or scatter kernel as equal ranges of its units. */
public final class RangeLaunch extends Launch {
    private final long units;
    private final long unitsPerTask;

    public RangeLaunch(WorkerFactory workers, long[] sizes, int threads, Workload workload, long units) {
        super(workers, sizes, threads);
        long tasks = threads == 1 ? 1 : (long) threads * workload.tasksPerThread();
        this.units = units;
        this.unitsPerTask = Blocking.roundUp(Math.max(1, Blocking.ceilDiv(units, tasks)), workload.grain());
    }

    @Override
    long tasks() {
        return Blocking.ceilDiv(units, unitsPerTask);
    }

    @Override
    void runTask(Worker worker, Seat seat, long task) {
        long from = task * unitsPerTask;
        ((RangeWorker) worker).run(from, Math.min(units, from + unitsPerTask));
    }
}
