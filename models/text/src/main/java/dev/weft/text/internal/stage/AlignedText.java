package dev.weft.text.internal.stage;

import dev.weft.pattern.CodePointSet;
import dev.weft.text.internal.unicode.Utf8Bytes;
import java.util.Arrays;

/** Code points, each with the range of the caller's string that it came from. A stage appends to one and hands it on. */
public final class AlignedText {
    private int[] codePoints;

    /** The start of each range in the upper half, and its end in the lower. */
    private long[] origins;

    private int length;

    AlignedText(int capacity) {
        codePoints = new int[capacity];
        origins = new long[capacity];
    }

    /** Returns the code points of a string. Half a surrogate pair, which has no UTF-8, becomes U+FFFD. */
    public static AlignedText of(String string) {
        AlignedText text = new AlignedText(string.length());
        for (int start = 0; start < string.length(); ) {
            int codePoint = string.codePointAt(start);
            int end = start + Character.charCount(codePoint);
            boolean half = codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE;
            text.append(half ? Utf8Bytes.REPLACEMENT : codePoint, (long) start << 32 | end);
            start = end;
        }
        return text;
    }

    /** Returns the number of code points. */
    public int length() {
        return length;
    }

    /** Returns the array that holds the code points, which may be longer than the text and must not be changed. */
    public int[] codePoints() {
        return codePoints;
    }

    /** Returns one code point. */
    public int at(int index) {
        return codePoints[index];
    }

    /** Returns where the origin of a code point starts in the caller's string. */
    public int start(int index) {
        return (int) (origins[index] >> 32);
    }

    /** Returns where the origin of a code point ends in the caller's string. */
    public int end(int index) {
        return (int) origins[index];
    }

    /** Returns a range as a text of its own. */
    public AlignedText slice(int from, int to) {
        if (from == 0 && to == length) {
            return this;
        }
        AlignedText slice = new AlignedText(to - from);
        slice.append(this, from, to);
        return slice;
    }

    long origin(int index) {
        return origins[index];
    }

    /** Returns the origin of something that is inserted before an index: that of the code point before, if any. */
    long originBefore(int index) {
        return index > 0 ? origins[index - 1] : (long) start(0) << 32 | start(0);
    }

    void append(int codePoint, long origin) {
        if (length == codePoints.length) {
            codePoints = Arrays.copyOf(codePoints, length + length / 2 + 8);
            origins = Arrays.copyOf(origins, codePoints.length);
        }
        codePoints[length] = codePoint;
        origins[length++] = origin;
    }

    void append(int[] inserted, long origin) {
        for (int codePoint : inserted) {
            append(codePoint, origin);
        }
    }

    void append(AlignedText other, int from, int to) {
        for (int i = from; i < to; i++) {
            append(other.codePoints[i], other.origins[i]);
        }
    }

    void clear() {
        length = 0;
    }

    boolean hasAny(CodePointSet set) {
        for (int i = 0; i < length; i++) {
            if (set.contains(codePoints[i])) {
                return true;
            }
        }
        return false;
    }

    @Override
    public String toString() {
        return new String(codePoints, 0, length);
    }
}
