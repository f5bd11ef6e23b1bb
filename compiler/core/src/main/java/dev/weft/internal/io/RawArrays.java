package dev.weft.internal.io;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.number.ElementBytes;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Moves elements between bytes and arrays in small chunks, so that no second copy of an array exists. */
public final class RawArrays {
    private static final int CHUNK_BYTES = 1 << 16;

    private RawArrays() {}

    static NdArray read(ByteSource source, DType dtype, long[] shape, ByteOrder order, String what) throws IOException {
        long bytes = HeapBudget.bytes(dtype, shape);
        source.expect(bytes, what);
        NdArray array = HeapBudget.allocate(dtype, shape, what);
        int width = dtype.realType().bytes();
        ByteBuffer chunk =
                ByteBuffer.allocate((int) Math.min(bytes, CHUNK_BYTES)).order(order);
        for (long done = 0; done < bytes; done += CHUNK_BYTES) {
            int count = (int) Math.min(bytes - done, CHUNK_BYTES);
            source.readFully(chunk.array(), count, what);
            ElementBytes.decode(chunk, array.data(), (int) (done / width), count / width);
        }
        return array;
    }

    /** Writes the elements in little-endian order. */
    public static void write(OutputStream out, NdArray array) throws IOException {
        long bytes = bytes(array);
        int width = array.dtype().realType().bytes();
        ByteBuffer chunk =
                ByteBuffer.allocate((int) Math.min(bytes, CHUNK_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
        for (long done = 0; done < bytes; done += CHUNK_BYTES) {
            int count = (int) Math.min(bytes - done, CHUNK_BYTES);
            ElementBytes.encode(chunk, array.data(), (int) (done / width), count / width);
            out.write(chunk.array(), 0, count);
        }
    }

    static long bytes(NdArray array) {
        return array.size() * array.dtype().bytes();
    }

    static void writeLittleEndian(OutputStream out, long value, int bytes) throws IOException {
        out.write(
                ByteBuffer.allocate(Long.BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(value)
                        .array(),
                0,
                bytes);
    }
}
