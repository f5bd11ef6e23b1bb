package dev.weft.internal.number;

import java.nio.ByteBuffer;

/** Copies between Java arrays of any storage type and the start of a chunk of bytes, in the chunk's byte order. */
public final class ElementBytes {
    private ElementBytes() {}

    /** Returns the bytes that one element of a storage array takes. */
    public static int width(Object array) {
        if (array instanceof boolean[] || array instanceof byte[]) {
            return Byte.BYTES;
        }
        if (array instanceof short[]) {
            return Short.BYTES;
        }
        return array instanceof int[] || array instanceof float[] ? Integer.BYTES : Long.BYTES;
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

    /** Copies so many elements of a storage array into the chunk. */
    public static void encode(ByteBuffer chunk, Object data, int start, int count) {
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
