package dev.weft.internal.kernel;

import java.util.ArrayList;
import java.util.List;

/** Writes a value of the buffer's type. Only in a scatter may two iterations store to one place. */
public record Store(Buffer buffer, Index index, Expr value) {
    /** Returns the value and the positions that the index looks up. */
    public List<Expr> dependencies() {
        List<Expr> needed = new ArrayList<>(List.of(value));
        needed.addAll(index.lookups());
        return needed;
    }

    @Override
    public String toString() {
        return buffer + "[" + index + "] = " + value;
    }
}
