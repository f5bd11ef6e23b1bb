package dev.weft.internal.io.csv;

import dev.weft.error.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Text in one of the encodings that spreadsheets save: UTF-8, UTF-16 or Windows-1252. */
final class EncodedText {
    private static final int START_BYTES = 64;

    private final byte[] bytes;
    private final Charset charset;

    EncodedText(byte[] bytes) {
        this.bytes = bytes;
        this.charset = detect(bytes);
        if (start().startsWith("PK\3\4") || start().indexOf(0) >= 0) {
            throw new InvalidInputException("holds binary data, not text. In a spreadsheet, choose Save As and CSV.");
        }
    }

    /** Returns the characters after any byte order mark. */
    Reader open() {
        int mark = markBytes();
        return new InputStreamReader(new ByteArrayInputStream(bytes, mark, bytes.length - mark), charset);
    }

    /** Returns the first few characters. */
    String start() {
        return new String(bytes, markBytes(), Math.min(bytes.length - markBytes(), START_BYTES), charset);
    }

    private int markBytes() {
        byte[] mark = charset.newEncoder().canEncode('\ufeff') ? "\ufeff".getBytes(charset) : new byte[0];
        return Arrays.equals(bytes, 0, Math.min(mark.length, bytes.length), mark, 0, mark.length) ? mark.length : 0;
    }

    private static Charset detect(byte[] bytes) {
        // Without a byte order mark, UTF-16 shows in the zero half of an ASCII character.
        int first = bytes.length < 2
                ? 0
                : Short.toUnsignedInt(ByteBuffer.wrap(bytes).getShort());
        if (first == 0xfeff || (first > 0 && first < 0x80)) {
            return StandardCharsets.UTF_16BE;
        }
        if (first == 0xfffe || (first > 0 && (first & 0x80ff) == 0)) {
            return StandardCharsets.UTF_16LE;
        }
        return isUtf8(bytes) ? StandardCharsets.UTF_8 : Charset.forName("windows-1252");
    }

    private static boolean isUtf8(byte[] bytes) {
        CharsetDecoder decoder = StandardCharsets.UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(bytes);
        CharBuffer scratch = CharBuffer.allocate(1 << 12);
        CoderResult result;
        do {
            result = decoder.decode(in, scratch.clear(), true);
        } while (result.isOverflow());
        return !result.isError();
    }
}
