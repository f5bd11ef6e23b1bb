package dev.weft.cpu.internal.launch;

import org.jspecify.annotations.Nullable;

/** A form of a kernel with its sizes fixed and its work divided into independent tasks. */
public abstract class Launch {
    final KernelForm form;
    final int threads;
    private final long[] sizes;

    protected Launch(KernelForm form, long[] arguments, int threads) {
        this.form = form;
        this.sizes = form.sizes(arguments);
        this.threads = threads;
    }

    public abstract long tasks();

    /** Runs a task with the worker that {@link #enter} gave for the seat. */
    public abstract void runTask(Worker worker, Seat seat, long task);

    /** Returns the seat's worker, bound to these buffers until it is {@linkplain Worker#unbind unbound}. */
    public final Worker enter(Seat seat, @Nullable Object[] buffers) {
        Worker worker = seat.equipment(form);
        worker.bind(buffers, sizes);
        begin(seat, buffers);
        return worker;
    }

    /** Tells the seat's scratch memory that what it holds is from an earlier launch. */
    protected void begin(Seat seat, @Nullable Object[] buffers) {}

    /** Obtains the scratch memory that the largest task needs. */
    protected void reserve(Seat seat) {}

    /** The same for another launch, whose tasks this one runs. */
    protected static void reserve(Seat seat, Launch inner) {
        inner.reserve(seat);
    }
}
