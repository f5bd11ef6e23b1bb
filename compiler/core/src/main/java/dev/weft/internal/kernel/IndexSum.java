package dev.weft.internal.kernel;

import dev.weft.internal.size.Size;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** An {@link Index} that is still being added up. Its parts keep the order in which they first came. */
final class IndexSum {
    private final Map<Part, Size> terms = new LinkedHashMap<>();
    private Size offset;

    IndexSum(Size offset) {
        this.offset = offset;
    }

    Size offset() {
        return offset;
    }

    void add(Part part, Size weight) {
        Size total = terms.getOrDefault(part, Size.ZERO).plus(weight);
        if (total.is(0)) {
            terms.remove(part);
        } else {
            terms.put(part, total);
        }
    }

    IndexSum add(Index index, Size factor) {
        index.terms().forEach((part, weight) -> add(part, weight.times(factor)));
        offset = offset.plus(index.offset().times(factor));
        return this;
    }

    /** Ends the sum, which must not change afterwards. */
    Index toIndex() {
        return new Index(Collections.unmodifiableMap(terms), offset);
    }
}
