package dev.weft.internal.kernel;

import dev.weft.internal.size.Size;

/** Something that varies within a kernel, of which an {@link Index} is a weighted sum. */
public sealed interface Part permits Var, Part.Division, Part.Lookup {
    /**
     * A quotient, rounded down, or the remainder that goes with it. The dividend may be negative. A dynamic divisor is
     * zero only where the result is masked, so emitters divide by {@code max(divisor, 1)}.
     */
    record Division(Index dividend, Size divisor, boolean remainder) implements Part {
        @Override
        public String toString() {
            return "(" + dividend + ")" + (remainder ? " % (" : " / (") + divisor + ")";
        }
    }

    /** A position that comes from data: an i64 expression already clamped to {@code [0, bound)}. */
    record Lookup(Expr position, Size bound) implements Part {
        @Override
        public String toString() {
            return position.toString();
        }
    }
}
