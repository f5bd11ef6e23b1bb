package dev.weft.pattern;

import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** An immutable set of code points. */
public final class CodePointSet {
    /** The set with no members. */
    public static final CodePointSet EMPTY = new CodePointSet(new int[0]);

    /** Members below this, which are most of any text, are found in a bitmap and not by a search. */
    private static final int BITMAP_SIZE = 0x800;

    private static final int END = Character.MAX_CODE_POINT + 1;

    /** The set of all code points. */
    public static final CodePointSet ALL = EMPTY.complement();

    /** The start and the exclusive end of each range, ascending. */
    private final int[] bounds;

    private final long[] bitmap;

    private CodePointSet(int[] bounds) {
        this.bounds = bounds;
        BitSet low = new BitSet(BITMAP_SIZE);
        for (int i = 0; i < bounds.length && bounds[i] < BITMAP_SIZE; i += 2) {
            low.set(bounds[i], Math.min(bounds[i + 1], BITMAP_SIZE));
        }
        this.bitmap = Arrays.copyOf(low.toLongArray(), BITMAP_SIZE / Long.SIZE);
    }

    /** Returns the set whose ranges have these starts and exclusive ends, which ascend. */
    public static CodePointSet ofBounds(int[] bounds) {
        return new CodePointSet(bounds.clone());
    }

    /** Returns the ranges whose first and last characters a string lists, such as {@code "az09"}. */
    public static CodePointSet ofRanges(String pairs) {
        CodePointSet set = EMPTY;
        for (int i = 0; i < pairs.length(); i += 2) {
            set = set.union(range(pairs.charAt(i), pairs.charAt(i + 1)));
        }
        return set;
    }

    /** Returns the code points that pass a test. */
    static CodePointSet where(IntPredicate test) {
        IntStream.Builder bounds = IntStream.builder();
        boolean inside = false;
        for (int codePoint = 0; codePoint <= END; codePoint++) {
            if (inside != (codePoint < END && test.test(codePoint))) {
                bounds.add(codePoint);
                inside = !inside;
            }
        }
        return new CodePointSet(bounds.build().toArray());
    }

    /** Returns the code points from the first to the last, both included. */
    public static CodePointSet range(int first, int last) {
        return new CodePointSet(new int[] {first, last + 1});
    }

    /** Returns the set of one code point. */
    public static CodePointSet of(int codePoint) {
        return range(codePoint, codePoint);
    }

    /** Returns the set of a string's characters. */
    public static CodePointSet of(String characters) {
        return characters.codePoints().mapToObj(CodePointSet::of).reduce(EMPTY, CodePointSet::union);
    }

    /** Returns whether the code point is a member. */
    public boolean contains(int codePoint) {
        if (codePoint < BITMAP_SIZE) {
            return (bitmap[codePoint >> 6] & 1L << codePoint) != 0;
        }
        return boundsUpTo(codePoint) % 2 == 1;
    }

    /** Returns whether all or none of the code points from the first to the last are members. */
    public boolean isUniform(int first, int last) {
        return boundsUpTo(first) == boundsUpTo(last);
    }

    private int boundsUpTo(int codePoint) {
        int found = Arrays.binarySearch(bounds, codePoint);
        return found >= 0 ? found + 1 : -found - 1;
    }

    /** Returns the code points that are in either set. */
    public CodePointSet union(CodePointSet other) {
        int[] merged = new int[bounds.length + other.bounds.length];
        int size = 0;
        int mine = 0;
        int theirs = 0;
        while (mine < bounds.length || theirs < other.bounds.length) {
            int bound = Math.min(boundAt(mine), other.boundAt(theirs));
            mine += boundAt(mine) == bound ? 1 : 0;
            theirs += other.boundAt(theirs) == bound ? 1 : 0;
            boolean inside = mine % 2 == 1 || theirs % 2 == 1;
            if (inside != (size % 2 == 1)) {
                merged[size++] = bound;
            }
        }
        return new CodePointSet(Arrays.copyOf(merged, size));
    }

    /** Returns the code points that are in both sets. */
    public CodePointSet intersection(CodePointSet other) {
        return complement().union(other.complement()).complement();
    }

    /** Returns the code points that are not in this set. */
    public CodePointSet complement() {
        int[] gaps = new int[bounds.length + 2];
        int size = 0;
        for (int i = -1; i < bounds.length; i += 2) {
            int start = i < 0 ? 0 : bounds[i];
            int end = Math.min(boundAt(i + 1), END);
            if (start < end) {
                gaps[size++] = start;
                gaps[size++] = end;
            }
        }
        return new CodePointSet(Arrays.copyOf(gaps, size));
    }

    private int boundAt(int index) {
        return index < bounds.length ? bounds[index] : Integer.MAX_VALUE;
    }
}
