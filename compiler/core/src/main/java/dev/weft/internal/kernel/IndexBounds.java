package dev.weft.internal.kernel;

import dev.weft.internal.kernel.Part.Division;
import dev.weft.internal.kernel.Part.Lookup;
import dev.weft.internal.size.Size;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Range analysis: symbolic bounds on an index while all its loops are running. Null means unknown. */
public final class IndexBounds {
    private IndexBounds() {}

    public static @Nullable Size least(Index index) {
        return bound(index, false);
    }

    public static @Nullable Size greatest(Index index) {
        return bound(index, true);
    }

    private static @Nullable Size bound(Index index, boolean upper) {
        Size sum = index.offset();
        for (Map.Entry<Part, Size> term : index.terms().entrySet()) {
            Size weight = term.getValue();
            boolean rising = weight.isNonNegative();
            Size extreme = rising || weight.negate().isNonNegative() ? bound(term.getKey(), upper == rising) : null;
            if (extreme == null) {
                return null;
            }
            sum = sum.plus(weight.times(extreme));
        }
        return sum;
    }

    private static @Nullable Size bound(Part part, boolean upper) {
        if (part instanceof Division division) {
            if (division.remainder()) {
                return upper ? division.divisor().minus(1) : Size.ZERO;
            }
            return quotientBound(division, upper);
        }
        Size limit = part instanceof Var loop ? loop.extent() : ((Lookup) part).bound();
        return upper ? limit.minus(1) : Size.ZERO;
    }

    private static @Nullable Size quotientBound(Division division, boolean upper) {
        Size extreme = bound(division.dividend(), upper);
        if (extreme == null) {
            return null;
        }
        Size divisor = division.divisor();
        // (q * d - 1) / d is q - 1, which dividing the sizes cannot see when d is dynamic.
        return extreme.plus(1)
                .divideExactly(divisor)
                .map(quotient -> quotient.minus(1))
                .filter(unused -> upper)
                .orElseGet(() -> extreme.floorDiv(divisor));
    }
}
