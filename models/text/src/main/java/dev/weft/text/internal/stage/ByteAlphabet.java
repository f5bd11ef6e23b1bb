package dev.weft.text.internal.stage;

import dev.weft.text.internal.unicode.Utf8Bytes;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** GPT-2's spelling of bytes as visible characters. Those that are visible in Latin-1 stand for themselves. */
public final class ByteAlphabet {
    /** The spelling of a space. */
    public static final char SPACE = 0x120;

    private static final int[] CHARACTERS = new int[256];
    private static final int[] BYTES = new int[2 * 256];

    static {
        Arrays.fill(BYTES, -1);
        int spare = 256;
        for (int value = 0; value < 256; value++) {
            boolean visible = (value > ' ' && value < 0x7F) || (value > 0xA0 && value != 0xAD);
            CHARACTERS[value] = visible ? value : spare++;
            BYTES[CHARACTERS[value]] = value;
        }
    }

    private ByteAlphabet() {}

    static void spell(AlignedText text, int from, int to, AlignedText out) {
        for (int i = from; i < to; i++) {
            for (int index = 0; index < Utf8Bytes.length(text.at(i)); index++) {
                out.append(CHARACTERS[Utf8Bytes.byteOf(text.at(i), index)], text.origin(i));
            }
        }
    }

    /** Returns the bytes that a token spells. One with other characters, as an added token may have, is plain text. */
    static byte[] read(String token) {
        byte[] bytes = new byte[token.length()];
        for (int i = 0; i < bytes.length; i++) {
            char character = token.charAt(i);
            if (character >= BYTES.length || BYTES[character] < 0) {
                return token.getBytes(StandardCharsets.UTF_8);
            }
            bytes[i] = (byte) BYTES[character];
        }
        return bytes;
    }
}
