package dev.weft;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.exec.StateCell;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.size.Size;

/**
 * A tensor that outlives runs, such as a parameter, an optimiser's moment or a key-value cache. It belongs to no
 * graph: every program that reads or assigns it shares the one value, which stays on the device that last used it.
 *
 * <p>A run that assigns a state has it to itself, and one that fails leaves it as it was.
 *
 * @param <S> the tensor type as which graphs read it
 */
public final class State<S> {
    private final StateCell cell;

    State(String name, NdArray initial) {
        this.cell = new StateCell(name, initial);
    }

    /** Returns the name, which appears in messages and files. */
    public String name() {
        return cell.name();
    }

    /** Returns the element type. */
    public DType dtype() {
        return cell.type().dtype();
    }

    /** Returns the shape, which never changes. */
    public long[] shape() {
        return cell.type().shape().stream().mapToLong(Size::constant).toArray();
    }

    /** Returns a copy of the current value, never one that a run has half written. */
    public NdArray snapshot() {
        return cell.snapshot();
    }

    /** Replaces the value with a copy of an array of the same type and shape. No program needs recompiling. */
    public void set(NdArray value) {
        cell.set(value);
    }

    StateVariable variable() {
        return cell;
    }

    @Override
    public String toString() {
        return cell.toString();
    }
}
