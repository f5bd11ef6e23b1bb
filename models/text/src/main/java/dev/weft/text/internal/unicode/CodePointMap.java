package dev.weft.text.internal.unicode;

import dev.weft.pattern.CodePointSet;
import java.util.Arrays;

/** An immutable mapping from some code points to numbers. */
public final class CodePointMap {
    private final CodePointSet domain;
    private final int[] keys;
    private final int[] values;

    /** Takes the ranges of the keys, and a value for each key in them. */
    CodePointMap(int[] bounds, int[] values) {
        this.domain = CodePointSet.ofBounds(bounds);
        this.keys = new int[values.length];
        this.values = values;
        int size = 0;
        for (int i = 0; i < bounds.length; i += 2) {
            for (int key = bounds[i]; key < bounds[i + 1]; key++) {
                keys[size++] = key;
            }
        }
    }

    /** Returns the value of a code point, or the fallback if it has none. */
    public int get(int codePoint, int fallback) {
        return domain.contains(codePoint) ? values[Arrays.binarySearch(keys, codePoint)] : fallback;
    }
}
