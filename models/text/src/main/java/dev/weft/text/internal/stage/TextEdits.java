package dev.weft.text.internal.stage;

import java.util.Arrays;

/**
 * The code points that replace a text, each with the number of old ones that it uses up. Origins are dealt out in order
 * by those numbers, even where marks have changed places, because Hugging Face's offsets are made that way.
 */
final class TextEdits {
    private int[] codePoints;
    private int[] used;
    private int length;

    TextEdits(int capacity) {
        codePoints = new int[capacity];
        used = new int[capacity];
    }

    int length() {
        return length;
    }

    int codePoint(int index) {
        return codePoints[index];
    }

    int used(int index) {
        return used[index];
    }

    void add(int codePoint, int usedUp) {
        if (length == codePoints.length) {
            codePoints = Arrays.copyOf(codePoints, length + length / 2 + 8);
            used = Arrays.copyOf(used, codePoints.length);
        }
        set(length++, codePoint, usedUp);
    }

    void set(int index, int codePoint, int usedUp) {
        codePoints[index] = codePoint;
        used[index] = usedUp;
    }

    AlignedText applyTo(AlignedText old) {
        AlignedText text = new AlignedText(length);
        int at = 0;
        for (int i = 0; i < length; i++) {
            text.append(codePoints[i], used[i] == 0 ? old.originBefore(at) : old.origin(at));
            at += used[i];
        }
        return text;
    }
}
