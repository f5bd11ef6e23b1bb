package dev.weft.internal.kernel;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.size.Size;
import java.util.List;

/** A loop variable that runs from 0 up to its extent, which may be zero. */
public record Var(int id, Size extent) implements Part {
    /** Returns the number of iterations of a nest of loops. */
    public static Size count(List<Var> loops) {
        return Size.product(extents(loops));
    }

    public static List<Size> extents(List<Var> loops) {
        return Lists.map(loops, Var::extent);
    }

    @Override
    public String toString() {
        return "i" + id;
    }
}
