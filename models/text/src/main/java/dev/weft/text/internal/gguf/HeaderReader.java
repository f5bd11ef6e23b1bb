package dev.weft.text.internal.gguf;

import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.IntFunction;

/**
 * Reads the values at the head of a GGUF file. It allocates only for bytes that the file really has. Arrays are views of
 * those bytes, so the half a million strings of a vocabulary cost nothing until someone reads them.
 */
final class HeaderReader {
    /** The largest real headers, with a quarter of a million tokens, take a tenth of this. */
    private static final int MAX_BYTES = 128 << 20;

    private static final int MAX_NAME_BYTES = 1 << 10;
    private static final int FIRST_READ = 1 << 16;

    private final FileChannel channel;
    private final String file;
    private final long fileSize;
    private ByteBuffer bytes = ByteBuffer.allocate(0);
    private int position;

    /** The types of values, in the order of their numbers in the file, with the least bytes that one takes. */
    private enum ValueType {
        U8(1),
        I8(1),
        U16(2),
        I16(2),
        U32(4),
        I32(4),
        F32(4),
        BOOL(1),
        STRING(8),
        ARRAY(12),
        U64(8),
        I64(8),
        F64(8);

        final int bytes;

        ValueType(int bytes) {
            this.bytes = bytes;
        }
    }

    HeaderReader(FileChannel channel, String file) throws IOException {
        this.channel = channel;
        this.file = file;
        this.fileSize = channel.size();
    }

    int position() {
        return position;
    }

    long fileSize() {
        return fileSize;
    }

    int readInt() throws IOException {
        int at = take(1, Integer.BYTES);
        return bytes.getInt(at);
    }

    long readLong() throws IOException {
        int at = take(1, Long.BYTES);
        return bytes.getLong(at);
    }

    /** Reads the name of a key or a tensor. */
    String readName() throws IOException {
        int start = skipString();
        if (bytes.getInt(start) > MAX_NAME_BYTES) {
            throw damaged("a name in it is " + bytes.getInt(start) + " bytes long");
        }
        return stringAt(start);
    }

    /** Reads a type and a value: a Long, a Double, a Boolean, a String, or a List of one of those. */
    Object readValue(String key) throws IOException {
        ValueType type = readType(key);
        return switch (type) {
            case STRING -> stringAt(skipString());
            case ARRAY -> readArray(key);
            default -> scalarAt(type, take(1, type.bytes));
        };
    }

    InvalidInputException damaged(String cause) {
        return new InvalidInputException(file + ": the GGUF file is damaged: " + cause + ". Download it again.");
    }

    private ValueType readType(String key) throws IOException {
        int number = readInt();
        if (number < 0 || number >= ValueType.values().length) {
            throw damaged("'" + key + "' has a value of the unknown type " + number);
        }
        return ValueType.values()[number];
    }

    private List<Object> readArray(String key) throws IOException {
        ValueType type = readType(key);
        long count = readLong();
        if (type == ValueType.ARRAY) {
            throw damaged("'" + key + "' is an array of arrays");
        }
        int start = take(count, type.bytes);
        if (type != ValueType.STRING) {
            return new ArrayView((int) count, i -> scalarAt(type, start + i * type.bytes));
        }
        position = start;
        int[] starts = new int[(int) count];
        for (int i = 0; i < starts.length; i++) {
            starts[i] = skipString();
        }
        return new ArrayView(starts.length, i -> stringAt(starts[i]));
    }

    private int skipString() throws IOException {
        int start = position;
        take(readLong(), 1);
        return start;
    }

    private String stringAt(int at) {
        return new String(bytes.array(), at + Long.BYTES, bytes.getInt(at), StandardCharsets.UTF_8);
    }

    private Object scalarAt(ValueType type, int at) {
        return switch (type) {
            case U8 -> Byte.toUnsignedLong(bytes.get(at));
            case I8 -> (long) bytes.get(at);
            case U16 -> Short.toUnsignedLong(bytes.getShort(at));
            case I16 -> (long) bytes.getShort(at);
            case U32 -> Integer.toUnsignedLong(bytes.getInt(at));
            case I32 -> (long) bytes.getInt(at);
            case U64, I64 -> bytes.getLong(at);
            case F32 -> (double) bytes.getFloat(at);
            case F64 -> bytes.getDouble(at);
            case BOOL -> bytes.get(at) != 0;
            case STRING, ARRAY -> throw new AssertionError(type);
        };
    }

    /** Moves past some items, and returns where they start in the buffer, which it may replace. */
    private int take(long count, int bytesEach) throws IOException {
        if (count < 0 || count > (fileSize - position) / bytesEach) {
            throw damaged("it ends within its header, after " + fileSize + " bytes");
        }
        long end = position + count * bytesEach;
        if (end > bytes.capacity()) {
            readUpTo(end);
        }
        int start = position;
        position = (int) end;
        return start;
    }

    private void readUpTo(long end) throws IOException {
        if (end > MAX_BYTES) {
            throw damaged("its header is larger than the limit of " + (MAX_BYTES >> 20) + " MB");
        }
        int known = bytes.capacity();
        int size = (int) Math.min(Math.max(end, 2L * known + FIRST_READ), Math.min(fileSize, MAX_BYTES));
        bytes = ByteBuffer.wrap(Arrays.copyOf(bytes.array(), size)).order(ByteOrder.LITTLE_ENDIAN);
        GgufTensor.fill(bytes.position(known), channel, known);
    }

    private static final class ArrayView extends AbstractList<Object> implements RandomAccess {
        private final int size;
        private final IntFunction<Object> element;

        ArrayView(int size, IntFunction<Object> element) {
            this.size = size;
            this.element = element;
        }

        @Override
        public Object get(int index) {
            return element.apply(Objects.checkIndex(index, size));
        }

        @Override
        public int size() {
            return size;
        }
    }
}
