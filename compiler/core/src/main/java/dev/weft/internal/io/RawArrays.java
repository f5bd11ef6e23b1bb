package dev.weft.internal.io;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Moves elements between bytes and arrays in small chunks, so that no second copy of an array exists. */
public final class RawArrays {
    private static final int CHUNK_BYTES = 1 << 16;

    private RawArrays() {}

    static NdArray read(ByteSource source, DType dtype, long[] shape, ByteOrder order, String what) throws IOException {
        long bytes = Memory.bytes(dtype, shape);
        source.expect(bytes, what);
        NdArray array = Memory.allocate(dtype, shape, what);
        int width = dtype.realType().bytes();
        ByteBuffer chunk =
                ByteBuffer.allocate((int) Math.min(bytes, CHUNK_BYTES)).order(order);
        for (long done = 0; done < bytes; done += CHUNK_BYTES) {
            int count = (int) Math.min(bytes - done, CHUNK_BYTES);
            source.readFully(chunk.array(), count, what);
            decode(chunk, array.data(), (int) (done / width), count / width);
        }
        return array;
    }

    /** Writes the elements in little-endian order. */
    static void write(OutputStream out, NdArray array) throws IOException {
        long bytes = bytes(array);
        int width = array.dtype().realType().bytes();
        ByteBuffer chunk =
                ByteBuffer.allocate((int) Math.min(bytes, CHUNK_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
        for (long done = 0; done < bytes; done += CHUNK_BYTES) {
            int count = (int) Math.min(bytes - done, CHUNK_BYTES);
            encode(chunk, array.data(), (int) (done / width), count / width);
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

    /** Copies so many elements from the chunk into a storage array. */
    public static void decode(ByteBuffer chunk, Object data, int start, int count) {
        if (data instanceof float[] floats) {
            chunk.asFloatBuffer().get(floats, start, count);
        } else if (data instanceof double[] doubles) {
            chunk.asDoubleBuffer().get(doubles, start, count);
        } else if (data instanceof long[] longs) {
            chunk.asLongBuffer().get(longs, start, count);
        } else if (data instanceof int[] ints) {
            chunk.asIntBuffer().get(ints, start, count);
        } else if (data instanceof short[] shorts) {
            chunk.asShortBuffer().get(shorts, start, count);
        } else if (data instanceof boolean[] flags) {
            for (int i = 0; i < count; i++) {
                flags[start + i] = chunk.get(i) != 0;
            }
        } else {
            chunk.get(0, (byte[]) data, start, count);
        }
    }

    private static void encode(ByteBuffer chunk, Object data, int start, int count) {
        if (data instanceof float[] floats) {
            chunk.asFloatBuffer().put(floats, start, count);
        } else if (data instanceof double[] doubles) {
            chunk.asDoubleBuffer().put(doubles, start, count);
        } else if (data instanceof long[] longs) {
            chunk.asLongBuffer().put(longs, start, count);
        } else if (data instanceof int[] ints) {
            chunk.asIntBuffer().put(ints, start, count);
        } else if (data instanceof short[] shorts) {
            chunk.asShortBuffer().put(shorts, start, count);
        } else if (data instanceof boolean[] flags) {
            for (int i = 0; i < count; i++) {
                chunk.put(i, (byte) (flags[start + i] ? 1 : 0));
            }
        } else {
            chunk.put(0, (byte[]) data, start, count);
        }
    }
}
