package dev.weft.text.internal.subword;

import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Spells text that a vocabulary lacks with its tokens for single bytes. */
final class ByteTokens {
    private ByteTokens() {}

    /** Returns an id for each byte of a range, or null if one of the bytes has no token either. */
    static int @Nullable [] spell(int[] text, int from, int to, int[] byteTokens) {
        byte[] bytes = new String(text, from, to - from).getBytes(StandardCharsets.UTF_8);
        int[] ids = new int[bytes.length];
        for (int i = 0; i < ids.length; i++) {
            ids[i] = byteTokens[bytes[i] & 0xFF];
            if (ids[i] == SubwordVocabulary.NONE) {
                return null;
            }
        }
        return ids;
    }
}
