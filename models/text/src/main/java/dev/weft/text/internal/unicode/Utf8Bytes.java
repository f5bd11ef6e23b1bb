package dev.weft.text.internal.unicode;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** UTF-8, a code point or a sequence at a time. */
public final class Utf8Bytes {
    /** What stands for bytes that are no character. */
    public static final char REPLACEMENT = 0xFFFD;

    private Utf8Bytes() {}

    /** Returns the number of bytes of a code point. */
    public static int length(int codePoint) {
        if (codePoint < 0x800) {
            return codePoint < 0x80 ? 1 : 2;
        }
        return codePoint < 0x10000 ? 3 : 4;
    }

    /** Returns one of the bytes of a code point, from 0 to 255. */
    public static int byteOf(int codePoint, int index) {
        int length = length(codePoint);
        int bits = codePoint >> (6 * (length - 1 - index));
        if (index > 0) {
            return 0x80 | (bits & 0x3F);
        }
        return length == 1 ? bits : (0xFF00 >> length & 0xFF) | bits;
    }

    /** Returns the length of the sequence that a byte starts, or 0 if it starts none. */
    public static int sequenceLength(int lead) {
        if (lead < 0xE0) {
            return lead < 0x80 ? 1 : lead < 0xC2 ? 0 : 2;
        }
        return lead < 0xF0 ? 3 : lead < 0xF5 ? 4 : 0;
    }

    /** Returns whether a byte may stand at an index above 0 in the sequence that {@code lead} starts. */
    public static boolean mayFollow(int lead, int index, int next) {
        int lowest = index == 1 && lead == 0xE0 ? 0xA0 : index == 1 && lead == 0xF0 ? 0x90 : 0x80;
        int highest = index == 1 && lead == 0xED ? 0x9F : index == 1 && lead == 0xF4 ? 0x8F : 0xBF;
        return next >= lowest && next <= highest;
    }

    /**
     * Decodes bytes, with one U+FFFD for each broken sequence as Unicode recommends. The JDK's decoder counts those of
     * surrogates in another way.
     */
    public static String decode(byte[] bytes) {
        StringBuilder text = new StringBuilder(bytes.length);
        int wholeFrom = 0;
        for (int at = 0; at < bytes.length; ) {
            int length = validLength(bytes, at);
            if (length != sequenceLength(bytes[at] & 0xFF)) {
                text.append(new String(bytes, wholeFrom, at - wholeFrom, StandardCharsets.UTF_8))
                        .append(REPLACEMENT);
                wholeFrom = at + length;
            }
            at += length;
        }
        return text.append(new String(bytes, wholeFrom, bytes.length - wholeFrom, StandardCharsets.UTF_8))
                .toString();
    }

    /** Returns the bytes at the end that start a character without finishing it, which are mostly none. */
    public static byte[] unfinished(byte[] bytes) {
        for (int at = Math.max(0, bytes.length - 3); at < bytes.length; at++) {
            int rest = bytes.length - at;
            if (rest < sequenceLength(bytes[at] & 0xFF) && validLength(bytes, at) == rest) {
                return Arrays.copyOfRange(bytes, at, bytes.length);
            }
        }
        return new byte[0];
    }

    /** Returns how many bytes from an index belong to one sequence, which is at least one. */
    public static int validLength(byte[] bytes, int at) {
        int lead = bytes[at] & 0xFF;
        int limit = Math.min(sequenceLength(lead), bytes.length - at);
        int length = 1;
        while (length < limit && mayFollow(lead, length, bytes[at + length] & 0xFF)) {
            length++;
        }
        return length;
    }
}
