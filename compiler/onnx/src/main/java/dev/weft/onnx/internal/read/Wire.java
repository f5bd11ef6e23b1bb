package dev.weft.onnx.internal.read;

import dev.weft.error.InvalidInputException;
import dev.weft.onnx.internal.model.ModelLimits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.function.LongConsumer;

/**
 * Walks protobuf fields, checking each one's encoding and length before anything is allocated for it. Protobuf's own library would
 * do the same in 1.9 MB, a third of what the runtime may take.
 */
final class Wire {
    /** Reads the fields of one message. */
    interface Parser<T> {
        T parse() throws IOException;
    }

    static final int UNKNOWN_LENGTH = -1;

    // A tag is a field's number above three bits for its encoding.
    private static final int ENCODING_BITS = 3;
    private static final int VARINT = 0;
    private static final int FIXED_64 = 1;
    private static final int LENGTH_DELIMITED = 2;
    private static final int FIXED_32 = 5;

    private static final int BUFFER_BYTES = 1 << 13;

    private final InputStream in;

    /** A stream of unknown length may be a pipe. */
    private final boolean canSeek;

    private final byte[] buffer = new byte[BUFFER_BYTES];
    private int taken;
    private int filled;
    private int position;

    /** Where the current message ends. */
    private int end;

    private int tag;

    Wire(InputStream stream, int length) {
        this.in = stream;
        this.canSeek = length != UNKNOWN_LENGTH;
        this.end = length;
    }

    /** Moves to the current message's next field, if it has one. */
    boolean next() throws IOException {
        if (position == end || (end == UNKNOWN_LENGTH && isExhausted())) {
            return false;
        }
        long number = varint();
        if (number >>> ENCODING_BITS == 0 || number >>> Integer.SIZE != 0) {
            throw badField();
        }
        tag = (int) number;
        return true;
    }

    int field() {
        return tag >>> ENCODING_BITS;
    }

    int position() {
        return position;
    }

    boolean isLengthDelimited() {
        return encoding() == LENGTH_DELIMITED;
    }

    long integer() throws IOException {
        expect(VARINT);
        return varint();
    }

    String text() throws IOException {
        return new String(bytes(textLength()), StandardCharsets.UTF_8);
    }

    int textLength() throws IOException {
        int length = length();
        ModelLimits.require(length, ModelLimits.NAME_BYTES, "bytes in a name");
        return length;
    }

    /** Moves on if the next field is seen at a glance to be this one again, as in a list that is not packed. */
    boolean repeats() {
        if (taken == filled || tag < 0 || buffer[taken] != tag || left() == 0) {
            return false;
        }
        taken++;
        position++;
        return true;
    }

    /** Skips these bytes if the buffer holds them next. The field must have so many left. */
    boolean skipIfNext(byte[] expected) {
        if (expected.length > filled - taken) {
            return false;
        }
        for (int i = 0; i < expected.length; i++) {
            if (buffer[taken + i] != expected[i]) {
                return false;
            }
        }
        taken += expected.length;
        position += expected.length;
        return true;
    }

    <T> T message(Parser<T> parser) throws IOException {
        int outerEnd = enter();
        T value = parser.parse();
        end = outerEnd;
        return value;
    }

    /** Reads a run of integers, packed or not. */
    void integers(LongConsumer sink) throws IOException {
        repeated(VARINT, sink);
    }

    /** Reads the bits of a run of floats, packed or not. */
    void floatBits(LongConsumer sink) throws IOException {
        repeated(FIXED_32, sink);
    }

    void doubleBits(LongConsumer sink) throws IOException {
        repeated(FIXED_64, sink);
    }

    /** Reads the length that starts a field. Its bytes must then be read or skipped. */
    int length() throws IOException {
        expect(LENGTH_DELIMITED);
        long length = varint();
        if (length < 0 || length > left()) {
            throw malformed("a field claims " + Long.toUnsignedString(length) + " bytes where " + left() + " are left");
        }
        return (int) length;
    }

    byte[] bytes(int count) throws IOException {
        byte[] bytes = new byte[count];
        int buffered = Math.min(count, filled - taken);
        System.arraycopy(buffer, taken, bytes, 0, buffered);
        taken += buffered;
        if (buffered < count && in.readNBytes(bytes, buffered, count - buffered) < count - buffered) {
            throw badField();
        }
        position += count;
        return bytes;
    }

    void skipBytes(int count) throws IOException {
        for (int rest = count; rest > 0; ) {
            if (canSeek && taken == filled) {
                in.skipNBytes(rest);
                break;
            }
            if (isExhausted()) {
                throw badField();
            }
            int buffered = Math.min(rest, filled - taken);
            taken += buffered;
            rest -= buffered;
        }
        position += count;
    }

    void skip() throws IOException {
        if (isLengthDelimited()) {
            skipBytes(length());
        } else {
            long unused = number(encoding());
        }
    }

    InvalidInputException malformed(String problem) {
        return new InvalidInputException(
                "not an ONNX file, or a truncated or damaged one: at byte " + position + ", " + problem);
    }

    private InvalidInputException badField() {
        return malformed("a field is cut short or badly encoded");
    }

    /** Reads a field's length, confines reading to it, and returns the end that held before. */
    private int enter() throws IOException {
        int outerEnd = end;
        int length = length();
        end = position + length;
        return outerEnd;
    }

    private void repeated(int encoding, LongConsumer sink) throws IOException {
        if (!isLengthDelimited()) {
            expect(encoding);
            do {
                sink.accept(number(encoding));
            } while (repeats());
            return;
        }
        int outerEnd = enter();
        while (position < end) {
            sink.accept(number(encoding));
        }
        end = outerEnd;
    }

    private long number(int encoding) throws IOException {
        return switch (encoding) {
            case VARINT -> varint();
            case FIXED_32 -> littleEndian(Integer.SIZE);
            case FIXED_64 -> littleEndian(Long.SIZE);
            default -> throw malformed("field " + field() + " has an unknown encoding");
        };
    }

    /** Each byte holds seven bits, lowest first, and its top bit says that more follow. */
    private long varint() throws IOException {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            long next = nextByte();
            value |= (next & 0x7f) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        throw badField();
    }

    private long littleEndian(int bits) throws IOException {
        long value = 0;
        for (int shift = 0; shift < bits; shift += Byte.SIZE) {
            value |= nextByte() << shift;
        }
        return value;
    }

    private long nextByte() throws IOException {
        if (left() == 0 || isExhausted()) {
            throw badField();
        }
        position++;
        return buffer[taken++] & 0xff;
    }

    /** Refills an empty buffer, and tells whether the stream has ended. */
    private boolean isExhausted() throws IOException {
        if (taken == filled) {
            taken = 0;
            filled = in.readNBytes(buffer, 0, buffer.length);
        }
        return filled == 0;
    }

    private int left() {
        return (end == UNKNOWN_LENGTH ? Integer.MAX_VALUE : end) - position;
    }

    private int encoding() {
        return tag & ((1 << ENCODING_BITS) - 1);
    }

    private void expect(int encoding) {
        if (encoding() != encoding) {
            throw malformed("field " + field() + " has the wrong encoding");
        }
    }
}
