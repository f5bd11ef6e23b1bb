package dev.weft.internal.state;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.backend.HostMemory;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.graph.TensorType;
import java.lang.reflect.Array;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** The storage of a state variable, which any number of programs on any devices may share. */
public final class StateCell implements StateVariable {
    private static final AtomicLong CREATED = new AtomicLong();

    private volatile String name;
    private final TensorType type;
    private final long[] shape;
    private final MirroredBuffer contents;

    /** Fair, or a thread that trains without a pause would keep a checkpoint waiting for good. */
    private final ReadWriteLock lock = new ReentrantReadWriteLock(true);

    private final long lockOrder = CREATED.getAndIncrement();

    /** Creates a cell that holds a copy of the value. */
    public StateCell(String name, NdArray initial) {
        this.name = name;
        this.type = TensorType.of(initial);
        this.shape = initial.shape();
        this.contents = new MirroredBuffer(copyOf(initial.data()));
    }

    @Override
    public String name() {
        return name;
    }

    public void rename(String newName) {
        name = newName;
    }

    @Override
    public TensorType type() {
        return type;
    }

    @Override
    public NdArray snapshot() {
        lock.readLock().lock();
        try {
            return copyOf(contents.fetch(HostMemory.INSTANCE));
        } finally {
            lock.readLock().unlock();
        }
    }

    @Override
    public List<NdArray> snapshotTogether(List<? extends StateVariable> variables) {
        List<StateCell> cells = variables.stream()
                .filter(StateCell.class::isInstance)
                .map(StateCell.class::cast)
                .toList();
        StateLocks locks = new StateLocks(cells, position -> false);
        locks.lock();
        try {
            return StateVariable.super.snapshotTogether(variables);
        } finally {
            locks.unlock();
        }
    }

    /** Replaces the value with a copy of another, once the runs that use the cell have ended. */
    public void set(NdArray value) {
        setAll(List.of(this), List.of(value));
    }

    /** Sets each cell to the value at its position. No run or snapshot sees some of them set and others not. */
    public static void setAll(List<StateCell> cells, List<NdArray> values) {
        for (int i = 0; i < cells.size(); i++) {
            StateCell cell = cells.get(i);
            if (!TensorType.of(values.get(i)).equals(cell.type)) {
                throw new InvalidInputException("state '" + cell.name + "' holds " + cell.type
                        + ", so it cannot be set to " + values.get(i).describe());
            }
        }
        StateLocks locks = new StateLocks(cells, position -> true);
        locks.lock();
        try {
            for (int i = 0; i < cells.size(); i++) {
                MirroredBuffer contents = cells.get(i).contents;
                HostMemory.INSTANCE.upload(values.get(i).data(), contents.reserve(HostMemory.INSTANCE));
                contents.markWritten(HostMemory.INSTANCE);
            }
        } finally {
            locks.unlock();
        }
    }

    MirroredBuffer contents() {
        return contents;
    }

    Lock lock(boolean exclusive) {
        return exclusive ? lock.writeLock() : lock.readLock();
    }

    /** Returns the cell's place in the one order in which all runs take locks, so that none can deadlock. */
    long lockOrder() {
        return lockOrder;
    }

    private NdArray copyOf(Object array) {
        Object copy = HostMemory.INSTANCE.allocate(type.dtype().realType(), Array.getLength(array));
        HostMemory.INSTANCE.upload(array, copy);
        return NdArray.of(type.dtype(), copy, shape);
    }

    @Override
    public String toString() {
        return name + ": " + type;
    }
}
